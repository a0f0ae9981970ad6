--# The zones that a loader's session may start in, each with 1 for a default and 0 for a hint. Our
--# own session shows the server's default only if neither our client nor our role has set another.
--# Setting each zone for a moment gives its proper name. The last one set is ours again.
-- name: session_zones
WITH own AS (SELECT s.setting, s.source IN ('client', 'user', 'database user') AS is_ours
    FROM (SELECT set_config('TimeZone', NULL, true) AS zone OFFSET 0) AS r,
    LATERAL (SELECT p.setting, p.source FROM pg_settings AS p
        WHERE p.name = 'TimeZone' AND r.zone IS NOT NULL OFFSET 0) AS s),
stored AS (SELECT s.setrole, substr(c.setting, 10) AS zone,
        ROW_NUMBER() OVER (PARTITION BY s.setrole ORDER BY s.setdatabase DESC) AS place
    FROM pg_db_role_setting AS s, unnest(s.setconfig) AS c(setting)
    WHERE lower(c.setting) LIKE 'timezone=%' AND s.setdatabase IN (0,
        (SELECT d.oid FROM pg_database AS d WHERE d.datname = current_database()))),
zones(zone, is_default) AS (
    SELECT s.zone, 1 FROM stored AS s LEFT JOIN pg_roles AS r ON r.oid = s.setrole
    WHERE s.place = 1 AND CASE WHEN s.setrole = 0 THEN true ELSE r.rolcanlogin AND EXISTS (
        SELECT 1 FROM pg_class AS t JOIN pg_namespace AS n ON n.oid = t.relnamespace
        WHERE t.relkind IN ('r', 'p') AND {user_schema}
            AND has_any_column_privilege(r.oid, t.oid, 'INSERT')) END
    UNION ALL
    SELECT z.zone, z.is_default FROM own AS o, LATERAL (VALUES
        (o.setting, CAST(NOT o.is_ours AS integer)),
        (CASE WHEN o.is_ours THEN current_setting('log_timezone') END, 0),
        (CASE WHEN o.is_ours THEN 'localtime' END, 1)) AS z(zone, is_default)
    WHERE z.zone IS NOT NULL AND NOT EXISTS (SELECT 1 FROM stored AS s WHERE s.setrole = 0))
SELECT z.zone, z.is_default, set_config('TimeZone', 'UTC', true)
FROM (SELECT CASE WHEN z.zone = 'localtime' THEN z.zone
        ELSE set_config('TimeZone', z.zone, true) END AS zone, z.is_default
    FROM zones AS z ORDER BY 2 DESC, 1) AS z
-- name: in_zone
({value} AT TIME ZONE {zone})
-- name: assigned
CAST({value} AS {type})

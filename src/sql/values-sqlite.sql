--# SQLite prints a real number with 15 digits, and 17 may be needed to read it back the same.
-- name: shown
CASE WHEN typeof({value}) <> 'real' OR CAST(CAST({value} AS TEXT) AS REAL) = {value} THEN {value}
    WHEN CAST(printf('%!.16g', {value}) AS REAL) = {value} THEN printf('%!.16g', {value})
    ELSE printf('%!.17g', {value}) END
-- name: shown.TEXT
{value}
-- name: shown.OTHER
iif(typeof({value}) = 'text' AND {value} GLOB '[0-9-]*' AND {value} GLOB '*[0-9]'
    AND {value} NOT GLOB '?*[^0-9.]*',
    quote({value}), {shown})

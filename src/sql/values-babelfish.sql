--# A DATETIME there may lie between two ticks, to which only its printed form is rounded.
-- name: shown.datetime
CASE WHEN {value} = CAST(CONVERT(varchar(40), {value}, 121) AS datetime)
    THEN CONVERT(varchar(40), {value}, 121)
    ELSE CONVERT(varchar(40), CAST({value} AS datetime2(6)), 121) END

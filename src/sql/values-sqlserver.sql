--# A conversion drops the offset, and keeps the date and time as they were written.
-- name: as_written
CAST({value} AS datetime2(7))
--# Text with more than three decimals is no DATETIME, but a DATETIME2 is rounded to one.
-- name: assigned
CAST(CAST({value} AS datetime2(7)) AS {type})
-- name: assigned.ZONED
CAST({value} AS {type})

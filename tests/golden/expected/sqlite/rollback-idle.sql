/* JSON
{
  "kind": "rollback",
  "executed": false,
  "action": null,
  "blocked": false,
  "idle": true,
  "undoable": false,
  "copy_bytes": 0,
  "undoes": null,
  "tables": [
    {
      "name": "fact.sale",
      "layout": "rule",
      "shape": "batch",
      "evidence": "assumed",
      "assumes": [
        "job shows which load wrote a row, and is no date from the source.",
        "Loads only add rows. What one overwrote, or deleted and wrote again, does not come back."
      ],
      "keeps": "4",
      "delete": 0,
      "reopen": 0,
      "close": 0,
      "restore": 0,
      "change": 0,
      "removes": [],
      "returns": [],
      "dependents": []
    }
  ],
  "checks": []
}
*/
/* Notes
fact.sale: keep the load 4. Remove 0 loads.
Delete 0 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
There is nothing to do.
*/
/* Steps
*/
-- fact.sale: keep the load 4. Remove 0 loads.
-- Delete 0 rows.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again,
--   does not come back.
-- There is nothing to do.
--
-- loadrewind rollback on warehouse, by dba.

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
  "checks": [],
  "sha256": "<hash>"
}
*/
/* Notes
fact.sale: keep the load 4. Remove 0 loads. Delete 0 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
There is nothing to do.
*/
/* Steps
*/
/* Review
loadrewind rollback on warehouse, planned by dba.
fact.sale: keep the load 4. Remove 0 loads. Delete 0 rows.
Evidence: assumed. This plan takes for granted:
- job shows which load wrote a row, and is no date from the source.
- Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
There is nothing to do.

SHA-256 of the script: <hash>
*/
-- loadrewind rollback on warehouse, planned by dba.
-- fact.sale: keep the load 4. Remove 0 loads. Delete 0 rows.
-- Evidence: assumed. This plan takes for granted:
-- - job shows which load wrote a row, and is no date from the source.
-- - Loads only add rows. What one overwrote, or deleted and wrote again, does not come back.
-- There is nothing to do.

-- For `loadrewind apply`, which refuses this script once anything in it has changed:
-- {"format":1,"action":"aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa","kind":"rollback","undoable":false,"idle":true,
-- "engine":"PostgreSQL","database":"warehouse",
-- "user":"dba","login":"<login>",
-- "tables":[["fact","sale"]]}
-- Seal: <hash>

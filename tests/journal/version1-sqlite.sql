-- A warehouse with a version 1 journal, as the first release wrote it. Never edit this file.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "dim.customer" (sk INTEGER PRIMARY KEY AUTOINCREMENT, id int, city text, changed int, valid_from timestamp, valid_to timestamp);
INSERT INTO "dim.customer" VALUES(1,1,'Gent',10,'2024-03-01 02:00:00',NULL);
INSERT INTO "dim.customer" VALUES(2,2,'Köln',11,'2024-03-01 02:00:00',NULL);
CREATE TABLE IF NOT EXISTS "etl.marks" (table_name text PRIMARY KEY, mark_value int);
INSERT INTO "etl.marks" VALUES('dim.customer',11);
INSERT INTO "etl.marks" VALUES('other',99);
CREATE TABLE IF NOT EXISTS "etl.surrogates" (id int PRIMARY KEY, added_at timestamp);
INSERT INTO "etl.surrogates" VALUES(1,'2024-03-01 02:00:00');
INSERT INTO "etl.surrogates" VALUES(2,'2024-03-01 02:00:00');
CREATE TABLE IF NOT EXISTS "fact.sale" (id INTEGER PRIMARY KEY AUTOINCREMENT, amount int, job int);
CREATE TABLE IF NOT EXISTS "fact.refund" (amount int, job int);
INSERT INTO "fact.refund" VALUES(1,1);
INSERT INTO "fact.refund" VALUES(1,1);
CREATE TABLE IF NOT EXISTS "loadrewind.format" (version INTEGER NOT NULL);
INSERT INTO "loadrewind.format" VALUES(1);
CREATE TABLE IF NOT EXISTS "loadrewind.actions" (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
    table_names TEXT NOT NULL, app_user TEXT NOT NULL, db_login TEXT,
    reason TEXT, accepted TEXT, undoes TEXT, status TEXT NOT NULL, error TEXT,
    started_at TEXT NOT NULL, finished_at TEXT, purged_at TEXT, manifest TEXT);
INSERT INTO "loadrewind.actions" VALUES(1,'bbc0f00e-a32d-463e-b445-e75c9a9363cc','rollback','["dim.customer"]','dba',NULL,'bad extract',NULL,NULL,'Succeeded',NULL,'2026-12-25 22:16:39.009','2026-12-25 22:16:39.016',NULL,'{"targets":[{"table":["dim","customer"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:00","base_rows":2,"newest_before":"2024-03-03 02:00:00","newest_after":"2024-03-01 02:00:00","rows_before":6,"rows_after":2,"unsorted":false,"marker":[null,null],"loads":[{"id":"2024-03-03 02:00:00","time":"2024-03-03 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709431200,0],"first":[1709431200,0],"at":[1709431200,0],"starts":["2024-03-03 02:00:00"],"ends":["2024-03-03 02:00:00"],"last_start":"2024-03-03 02:00:00","last_end":"2024-03-03 02:00:00"},{"id":"2024-03-02 02:00:00","time":"2024-03-02 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709344800,0],"first":[1709344800,0],"at":[1709344800,0],"starts":["2024-03-02 02:00:00"],"ends":["2024-03-02 02:00:00"],"last_start":"2024-03-02 02:00:00","last_end":"2024-03-02 02:00:00"}]}],"changes":[{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_bbc0f00ea32d_1","rows":4,"columns":[["sk","INTEGER"],["id","INT"],["city","TEXT"],["changed","INT"],["valid_from","timestamp"],["valid_to","timestamp"]],"key":["sk"],"set":{}},{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_bbc0f00ea32d_2","rows":1,"columns":[["sk","INTEGER"],["id","INT"],["city","TEXT"],["changed","INT"],["valid_from","timestamp"],["valid_to","timestamp"]],"key":["sk"],"set":{"valid_to":null}},{"table":["etl","surrogates"],"owner":["dim","customer"],"role":"surrogates","stage":0,"backwards":false,"copy":"undo_bbc0f00ea32d_3","rows":2,"columns":[["id","INT"],["added_at","timestamp"]],"key":["id"],"set":{}},{"table":["etl","marks"],"owner":["dim","customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_bbc0f00ea32d_4","rows":1,"columns":[["table_name","TEXT"],["mark_value","INT"]],"key":["table_name"],"set":{"mark_value":"11"}}]}');
INSERT INTO "loadrewind.actions" VALUES(2,'86f5a8bf-ba5b-4f6e-8c71-e8010a9bfcf8','reset','["fact.sale"]','dba',NULL,NULL,NULL,NULL,'Succeeded',NULL,'2026-12-25 22:16:39.110','2026-12-25 22:16:39.122',NULL,'{"targets":[{"table":["fact","sale"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2","rows_before":2,"rows_after":0,"unsorted":false,"loads":[{"id":"2","status":"unknown","inserted":1,"closed":0,"order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"},{"id":"1","status":"unknown","inserted":1,"closed":0,"order":[1,0],"first":[0,0],"at":[0,0],"starts":["1"],"ends":[],"last_start":"1"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":false,"copy":"undo_86f5a8bfba5b_1","rows":2,"columns":[["id","INTEGER"],["amount","INT"],["job","INT"]],"key":["id"],"set":{},"counter":"3"}]}');
INSERT INTO "loadrewind.actions" VALUES(3,'72bc9164-f68e-4538-ab0b-efb5b52f62fd','rollback','["fact.refund"]','dba',NULL,NULL,NULL,NULL,'Succeeded',NULL,'2026-12-25 22:16:39.225','2026-12-25 22:16:39.246',NULL,'{"targets":[{"table":["fact","refund"],"rewinds":true,"keeps_set":false,"base":"1","base_rows":2,"newest_before":"2","newest_after":"1","rows_before":4,"rows_after":2,"unsorted":false,"loads":[{"id":"2","status":"unknown","inserted":2,"closed":0,"order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"}]}],"changes":[{"table":["fact","refund"],"owner":["fact","refund"],"role":"rows","stage":0,"backwards":false,"copy":"undo_72bc9164f68e_1","rows":2,"columns":[["amount","INT"],["job","INT"]],"key":[],"set":{}}]}');
CREATE TABLE IF NOT EXISTS "loadrewind.log" (
    action_id TEXT NOT NULL, line INTEGER NOT NULL, logged_at TEXT NOT NULL,
    step TEXT NOT NULL, table_name TEXT, row_count INTEGER, detail TEXT,
    PRIMARY KEY (action_id, line));
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',1,'2026-12-25 22:16:39.015','Lock and compare with the plan',NULL,NULL,NULL);
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',2,'2026-12-25 22:16:39.015','Keep a copy','dim.customer',4,NULL);
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',3,'2026-12-25 22:16:39.015','Delete versions','dim.customer',4,NULL);
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',4,'2026-12-25 22:16:39.015','Keep a copy','dim.customer',1,NULL);
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',5,'2026-12-25 22:16:39.016','Reopen versions','dim.customer',1,NULL);
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',6,'2026-12-25 22:16:39.016','Keep a copy','etl.surrogates',2,NULL);
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',7,'2026-12-25 22:16:39.016','Delete surrogate keys','etl.surrogates',2,NULL);
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',8,'2026-12-25 22:16:39.016','Keep a copy','etl.marks',1,NULL);
INSERT INTO "loadrewind.log" VALUES('bbc0f00e-a32d-463e-b445-e75c9a9363cc',9,'2026-12-25 22:16:39.016','Set the watermark','etl.marks',1,NULL);
INSERT INTO "loadrewind.log" VALUES('86f5a8bf-ba5b-4f6e-8c71-e8010a9bfcf8',1,'2026-12-25 22:16:39.121','Lock and compare with the plan',NULL,NULL,NULL);
INSERT INTO "loadrewind.log" VALUES('86f5a8bf-ba5b-4f6e-8c71-e8010a9bfcf8',2,'2026-12-25 22:16:39.122','Keep a copy','fact.sale',2,NULL);
INSERT INTO "loadrewind.log" VALUES('86f5a8bf-ba5b-4f6e-8c71-e8010a9bfcf8',3,'2026-12-25 22:16:39.122','Delete rows','fact.sale',2,NULL);
INSERT INTO "loadrewind.log" VALUES('72bc9164-f68e-4538-ab0b-efb5b52f62fd',1,'2026-12-25 22:16:39.245','Lock and compare with the plan',NULL,NULL,NULL);
INSERT INTO "loadrewind.log" VALUES('72bc9164-f68e-4538-ab0b-efb5b52f62fd',2,'2026-12-25 22:16:39.246','Keep a copy','fact.refund',2,NULL);
INSERT INTO "loadrewind.log" VALUES('72bc9164-f68e-4538-ab0b-efb5b52f62fd',3,'2026-12-25 22:16:39.246','Delete rows','fact.refund',2,NULL);
CREATE TABLE IF NOT EXISTS "loadrewind.undo_bbc0f00ea32d_1"(
  sk INT,
  id INT,
  city TEXT,
  changed INT,
  valid_from NUM,
  valid_to NUM
);
INSERT INTO "loadrewind.undo_bbc0f00ea32d_1" VALUES(3,1,'Bern',20,'2024-03-02 02:00:00','2024-03-03 02:00:00');
INSERT INTO "loadrewind.undo_bbc0f00ea32d_1" VALUES(4,3,'Riga',21,'2024-03-02 02:00:00',NULL);
INSERT INTO "loadrewind.undo_bbc0f00ea32d_1" VALUES(5,1,'Graz',30,'2024-03-03 02:00:00',NULL);
INSERT INTO "loadrewind.undo_bbc0f00ea32d_1" VALUES(6,4,'Pisa',31,'2024-03-03 02:00:00',NULL);
CREATE TABLE IF NOT EXISTS "loadrewind.undo_bbc0f00ea32d_2"(
  sk INT,
  id INT,
  city TEXT,
  changed INT,
  valid_from NUM,
  valid_to NUM
);
INSERT INTO "loadrewind.undo_bbc0f00ea32d_2" VALUES(1,1,'Gent',10,'2024-03-01 02:00:00','2024-03-02 02:00:00');
CREATE TABLE IF NOT EXISTS "loadrewind.undo_bbc0f00ea32d_3"(
  id INT,
  added_at NUM
);
INSERT INTO "loadrewind.undo_bbc0f00ea32d_3" VALUES(3,'2024-03-02 02:00:00');
INSERT INTO "loadrewind.undo_bbc0f00ea32d_3" VALUES(4,'2024-03-03 02:00:00');
CREATE TABLE IF NOT EXISTS "loadrewind.undo_bbc0f00ea32d_4"(
  table_name TEXT,
  mark_value INT
);
INSERT INTO "loadrewind.undo_bbc0f00ea32d_4" VALUES('dim.customer',31);
CREATE TABLE IF NOT EXISTS "loadrewind.undo_86f5a8bfba5b_1"(
  id INT,
  amount INT,
  job INT
);
INSERT INTO "loadrewind.undo_86f5a8bfba5b_1" VALUES(1,10,1);
INSERT INTO "loadrewind.undo_86f5a8bfba5b_1" VALUES(2,20,2);
CREATE TABLE IF NOT EXISTS "loadrewind.undo_72bc9164f68e_1"(
  amount INT,
  job INT
);
INSERT INTO "loadrewind.undo_72bc9164f68e_1" VALUES(2,2);
INSERT INTO "loadrewind.undo_72bc9164f68e_1" VALUES(2,2);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('dim.customer',6);
COMMIT;

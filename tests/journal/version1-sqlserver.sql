-- A warehouse with a version 1 journal, as the first release wrote it. Never edit this file.
EXEC ('CREATE SCHEMA dim');
EXEC ('CREATE SCHEMA etl');
EXEC ('CREATE SCHEMA fact');
CREATE TABLE dim.customer (sk bigint IDENTITY PRIMARY KEY, id int, city nvarchar(40), changed int,
    valid_from datetime2(0), valid_to datetime2(0));
CREATE TABLE etl.marks (table_name nvarchar(40) PRIMARY KEY, mark_value int);
CREATE TABLE etl.surrogates (id int PRIMARY KEY, added_at datetime2(0));
CREATE TABLE fact.refund (amount int, job int);
CREATE TABLE fact.sale (id bigint IDENTITY PRIMARY KEY, amount int, job int);
EXEC ('CREATE SCHEMA loadrewind');
CREATE TABLE loadrewind.format (version int NOT NULL);
CREATE TABLE loadrewind.actions (
    number bigint IDENTITY PRIMARY KEY, id varchar(36) NOT NULL UNIQUE,
    kind varchar(20) NOT NULL, table_names nvarchar(max) NOT NULL,
    app_user nvarchar(max) NOT NULL, db_login nvarchar(256) NULL,
    reason nvarchar(max) NULL, accepted varchar(400) NULL,
    undoes varchar(36) NULL, status varchar(20) NOT NULL,
    error nvarchar(max) NULL, started_at datetime2(3) NOT NULL,
    finished_at datetime2(3) NULL, purged_at datetime2(3) NULL,
    manifest nvarchar(max) NULL);
CREATE TABLE loadrewind.log (
    action_id varchar(36) NOT NULL, line int NOT NULL,
    logged_at datetime2(3) NOT NULL, step nvarchar(200) NOT NULL,
    table_name nvarchar(400) NULL, row_count bigint NULL,
    detail nvarchar(max) NULL, PRIMARY KEY (action_id, line));
CREATE TABLE loadrewind.undo_f375ace9a498_1 (
    sk bigint, id int, city nvarchar(40), changed int, valid_from datetime2(0), valid_to datetime2(0));
CREATE TABLE loadrewind.undo_f375ace9a498_2 (
    sk bigint, id int, city nvarchar(40), changed int, valid_from datetime2(0), valid_to datetime2(0));
CREATE TABLE loadrewind.undo_f375ace9a498_3 (
    id int, added_at datetime2(0));
CREATE TABLE loadrewind.undo_f375ace9a498_4 (
    table_name nvarchar(40), mark_value int);
CREATE TABLE loadrewind.undo_9f5e97ce5298_1 (
    id bigint, amount int, job int);
CREATE TABLE loadrewind.undo_6e02833f67dc_1 (
    amount int, job int);
GO
SET IDENTITY_INSERT dim.customer ON;
INSERT INTO dim.customer (sk, id, city, changed, valid_from, valid_to) VALUES
    (1, 1, N'Gent', 10, N'2024-03-01 02:00:00', NULL),
    (2, 2, N'Köln', 11, N'2024-03-01 02:00:00', NULL);
SET IDENTITY_INSERT dim.customer OFF;
INSERT INTO etl.marks (table_name, mark_value) VALUES
    (N'other', 99),
    (N'dim.customer', 11);
INSERT INTO etl.surrogates (id, added_at) VALUES
    (1, N'2024-03-01 02:00:00'),
    (2, N'2024-03-01 02:00:00');
INSERT INTO fact.refund (amount, job) VALUES
    (1, 1),
    (1, 1);
INSERT INTO loadrewind.format (version) VALUES
    (1);
SET IDENTITY_INSERT loadrewind.actions ON;
INSERT INTO loadrewind.actions (number, id, kind, table_names, app_user, db_login, reason, accepted, undoes, status, error, started_at, finished_at, purged_at, manifest) VALUES
    (1, N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', N'rollback', N'["dim.customer"]', N'dba', N'sa', N'bad extract', NULL, NULL, N'Succeeded', NULL, N'2026-12-26 07:23:42.546', N'2026-12-26 07:23:43.02', NULL, N'{"targets":[{"table":["dim","customer"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:00","base_rows":2,"newest_before":"2024-03-03 02:00:00","newest_after":"2024-03-01 02:00:00","rows_before":6,"rows_after":2,"unsorted":false,"marker":[null,null],"old_watermark":"31","loads":[{"id":"2024-03-03 02:00:00","time":"2024-03-03 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709431200,0],"first":[1709431200,0],"at":[1709431200,0],"starts":["2024-03-03 02:00:00"],"ends":["2024-03-03 02:00:00"],"last_start":"2024-03-03 02:00:00","last_end":"2024-03-03 02:00:00"},{"id":"2024-03-02 02:00:00","time":"2024-03-02 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709344800,0],"first":[1709344800,0],"at":[1709344800,0],"starts":["2024-03-02 02:00:00"],"ends":["2024-03-02 02:00:00"],"last_start":"2024-03-02 02:00:00","last_end":"2024-03-02 02:00:00"}]}],"changes":[{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_f375ace9a498_1","rows":4,"columns":[["sk","bigint"],["id","int"],["city","nvarchar(40)"],["changed","int"],["valid_from","datetime2(0)"],["valid_to","datetime2(0)"]],"key":["sk"],"set":{}},{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_f375ace9a498_2","rows":1,"columns":[["sk","bigint"],["id","int"],["city","nvarchar(40)"],["changed","int"],["valid_from","datetime2(0)"],["valid_to","datetime2(0)"]],"key":["sk"],"set":{"valid_to":null}},{"table":["etl","surrogates"],"owner":["dim","customer"],"role":"surrogates","stage":0,"backwards":false,"copy":"undo_f375ace9a498_3","rows":2,"columns":[["id","int"],["added_at","datetime2(0)"]],"key":["id"],"set":{}},{"table":["etl","marks"],"owner":["dim","customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_f375ace9a498_4","rows":1,"columns":[["table_name","nvarchar(40)"],["mark_value","int"]],"key":["table_name"],"set":{"mark_value":"11"}}]}'),
    (2, N'9f5e97ce-5298-4fc2-b1a3-2aec27686367', N'reset', N'["fact.sale"]', N'dba', N'sa', NULL, NULL, NULL, N'Succeeded', NULL, N'2026-12-26 07:23:45.255', N'2026-12-26 07:23:45.629', NULL, N'{"targets":[{"table":["fact","sale"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2","rows_before":2,"rows_after":0,"unsorted":false,"loads":[{"id":"2","status":"unknown","inserted":1,"closed":0,"order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"},{"id":"1","status":"unknown","inserted":1,"closed":0,"order":[1,0],"first":[0,0],"at":[0,0],"starts":["1"],"ends":[],"last_start":"1"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":false,"copy":"undo_9f5e97ce5298_1","rows":2,"columns":[["id","bigint"],["amount","int"],["job","int"]],"key":["id"],"set":{},"counter":"3"}]}'),
    (3, N'6e02833f-67dc-4732-bdaa-bbf01a105a8e', N'rollback', N'["fact.refund"]', N'dba', N'sa', NULL, NULL, NULL, N'Succeeded', NULL, N'2026-12-26 07:23:47.819', N'2026-12-26 07:23:48.202', NULL, N'{"targets":[{"table":["fact","refund"],"rewinds":true,"keeps_set":false,"base":"1","base_rows":2,"newest_before":"2","newest_after":"1","rows_before":4,"rows_after":2,"unsorted":false,"loads":[{"id":"2","status":"unknown","inserted":2,"closed":0,"order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"}]}],"changes":[{"table":["fact","refund"],"owner":["fact","refund"],"role":"rows","stage":0,"backwards":false,"copy":"undo_6e02833f67dc_1","rows":2,"columns":[["amount","int"],["job","int"]],"key":[],"set":{}}]}');
SET IDENTITY_INSERT loadrewind.actions OFF;
INSERT INTO loadrewind.log (action_id, line, logged_at, step, table_name, row_count, detail) VALUES
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 1, N'2026-12-26 07:23:43.014', N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 2, N'2026-12-26 07:23:43.016', N'Keep a copy', N'dim.customer', 4, NULL),
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 3, N'2026-12-26 07:23:43.016', N'Delete versions', N'dim.customer', 4, NULL),
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 4, N'2026-12-26 07:23:43.017', N'Keep a copy', N'dim.customer', 1, NULL),
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 5, N'2026-12-26 07:23:43.018', N'Reopen versions', N'dim.customer', 1, NULL),
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 6, N'2026-12-26 07:23:43.019', N'Keep a copy', N'etl.surrogates', 2, NULL),
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 7, N'2026-12-26 07:23:43.019', N'Delete surrogate keys', N'etl.surrogates', 2, NULL),
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 8, N'2026-12-26 07:23:43.02', N'Keep a copy', N'etl.marks', 1, NULL),
    (N'f375ace9-a498-4e9e-b7a2-f6e0e14f6048', 9, N'2026-12-26 07:23:43.02', N'Set the watermark', N'etl.marks', 1, NULL),
    (N'9f5e97ce-5298-4fc2-b1a3-2aec27686367', 1, N'2026-12-26 07:23:45.627', N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'9f5e97ce-5298-4fc2-b1a3-2aec27686367', 2, N'2026-12-26 07:23:45.628', N'Keep a copy', N'fact.sale', 2, NULL),
    (N'9f5e97ce-5298-4fc2-b1a3-2aec27686367', 3, N'2026-12-26 07:23:45.629', N'Empty the table', N'fact.sale', 2, NULL),
    (N'6e02833f-67dc-4732-bdaa-bbf01a105a8e', 1, N'2026-12-26 07:23:48.2', N'Lock and compare with the plan', NULL, NULL, NULL),
    (N'6e02833f-67dc-4732-bdaa-bbf01a105a8e', 2, N'2026-12-26 07:23:48.202', N'Keep a copy', N'fact.refund', 2, NULL),
    (N'6e02833f-67dc-4732-bdaa-bbf01a105a8e', 3, N'2026-12-26 07:23:48.202', N'Delete rows', N'fact.refund', 2, NULL);
INSERT INTO loadrewind.undo_f375ace9a498_1 (sk, id, city, changed, valid_from, valid_to) VALUES
    (3, 1, N'Bern', 20, N'2024-03-02 02:00:00', N'2024-03-03 02:00:00'),
    (4, 3, N'Riga', 21, N'2024-03-02 02:00:00', NULL),
    (5, 1, N'Graz', 30, N'2024-03-03 02:00:00', NULL),
    (6, 4, N'Pisa', 31, N'2024-03-03 02:00:00', NULL);
INSERT INTO loadrewind.undo_f375ace9a498_2 (sk, id, city, changed, valid_from, valid_to) VALUES
    (1, 1, N'Gent', 10, N'2024-03-01 02:00:00', N'2024-03-02 02:00:00');
INSERT INTO loadrewind.undo_f375ace9a498_3 (id, added_at) VALUES
    (3, N'2024-03-02 02:00:00'),
    (4, N'2024-03-03 02:00:00');
INSERT INTO loadrewind.undo_f375ace9a498_4 (table_name, mark_value) VALUES
    (N'dim.customer', 31);
INSERT INTO loadrewind.undo_9f5e97ce5298_1 (id, amount, job) VALUES
    (1, 10, 1),
    (2, 20, 2);
INSERT INTO loadrewind.undo_6e02833f67dc_1 (amount, job) VALUES
    (2, 2),
    (2, 2);
DBCC CHECKIDENT ('dim.customer', RESEED, 6) WITH NO_INFOMSGS;

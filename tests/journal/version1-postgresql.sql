-- A warehouse with a version 1 journal, as the first release wrote it. Never edit this file.
CREATE SCHEMA dim;
CREATE SCHEMA etl;
CREATE SCHEMA fact;
CREATE SCHEMA loadrewind;
CREATE TABLE dim.customer (
    sk bigint NOT NULL,
    id integer,
    city text,
    changed integer,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
ALTER TABLE dim.customer ALTER COLUMN sk ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME dim.customer_sk_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE etl.marks (
    table_name text NOT NULL,
    mark_value integer
);
CREATE TABLE etl.surrogates (
    id integer NOT NULL,
    added_at timestamp without time zone
);
CREATE TABLE fact.refund (
    amount integer,
    job integer
);
CREATE TABLE fact.sale (
    id bigint NOT NULL,
    amount integer,
    job integer
);
ALTER TABLE fact.sale ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME fact.sale_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE loadrewind.actions (
    number bigint NOT NULL,
    id text NOT NULL,
    kind text NOT NULL,
    table_names text NOT NULL,
    app_user text NOT NULL,
    db_login text,
    reason text,
    accepted text,
    undoes text,
    status text NOT NULL,
    error text,
    started_at timestamp without time zone NOT NULL,
    finished_at timestamp without time zone,
    purged_at timestamp without time zone,
    manifest text
);
ALTER TABLE loadrewind.actions ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME loadrewind.actions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE loadrewind.format (
    version integer NOT NULL
);
CREATE TABLE loadrewind.log (
    action_id text NOT NULL,
    line integer NOT NULL,
    logged_at timestamp without time zone NOT NULL,
    step text NOT NULL,
    table_name text,
    row_count bigint,
    detail text
);
CREATE TABLE loadrewind.undo_5e512628bab9_1 (
    amount integer,
    job integer
);
CREATE TABLE loadrewind.undo_9cb676a8850e_1 (
    sk bigint,
    id integer,
    city text,
    changed integer,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
CREATE TABLE loadrewind.undo_9cb676a8850e_2 (
    sk bigint,
    id integer,
    city text,
    changed integer,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
CREATE TABLE loadrewind.undo_9cb676a8850e_3 (
    id integer,
    added_at timestamp without time zone
);
CREATE TABLE loadrewind.undo_9cb676a8850e_4 (
    table_name text,
    mark_value integer
);
CREATE TABLE loadrewind.undo_ee4ad7a4b443_1 (
    id bigint,
    amount integer,
    job integer
);
INSERT INTO dim.customer OVERRIDING SYSTEM VALUE VALUES (2, 2, 'Köln', 11, '2024-03-01 02:00:00', NULL);
INSERT INTO dim.customer OVERRIDING SYSTEM VALUE VALUES (1, 1, 'Gent', 10, '2024-03-01 02:00:00', NULL);
INSERT INTO etl.marks VALUES ('other', 99);
INSERT INTO etl.marks VALUES ('dim.customer', 11);
INSERT INTO etl.surrogates VALUES (1, '2024-03-01 02:00:00');
INSERT INTO etl.surrogates VALUES (2, '2024-03-01 02:00:00');
INSERT INTO fact.refund VALUES (1, 1);
INSERT INTO fact.refund VALUES (1, 1);
INSERT INTO loadrewind.actions OVERRIDING SYSTEM VALUE VALUES (1, '9cb676a8-850e-4004-a863-da0092af413c', 'rollback', '["dim.customer"]', 'dba', 'loadrewind', 'bad extract', NULL, NULL, 'Succeeded', NULL, '2026-12-25 22:16:39.370573', '2026-12-25 22:16:39.375495', NULL, '{"targets":[{"table":["dim","customer"],"rewinds":true,"keeps_set":false,"base":"2024-03-01 02:00:00","base_rows":2,"newest_before":"2024-03-03 02:00:00","newest_after":"2024-03-01 02:00:00","rows_before":6,"rows_after":2,"unsorted":false,"marker":[null,null],"loads":[{"id":"2024-03-03 02:00:00","time":"2024-03-03 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709431200,0],"first":[1709431200,0],"at":[1709431200,0],"starts":["2024-03-03 02:00:00"],"ends":["2024-03-03 02:00:00"],"last_start":"2024-03-03 02:00:00","last_end":"2024-03-03 02:00:00"},{"id":"2024-03-02 02:00:00","time":"2024-03-02 02:00:00","status":"unknown","inserted":2,"closed":1,"order":[1709344800,0],"first":[1709344800,0],"at":[1709344800,0],"starts":["2024-03-02 02:00:00"],"ends":["2024-03-02 02:00:00"],"last_start":"2024-03-02 02:00:00","last_end":"2024-03-02 02:00:00"}]}],"changes":[{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_9cb676a8850e_1","rows":4,"columns":[["sk","bigint"],["id","integer"],["city","text"],["changed","integer"],["valid_from","timestamp without time zone"],["valid_to","timestamp without time zone"]],"key":["sk"],"set":{}},{"table":["dim","customer"],"owner":["dim","customer"],"role":"rows","stage":0,"backwards":false,"copy":"undo_9cb676a8850e_2","rows":1,"columns":[["sk","bigint"],["id","integer"],["city","text"],["changed","integer"],["valid_from","timestamp without time zone"],["valid_to","timestamp without time zone"]],"key":["sk"],"set":{"valid_to":null}},{"table":["etl","surrogates"],"owner":["dim","customer"],"role":"surrogates","stage":0,"backwards":false,"copy":"undo_9cb676a8850e_3","rows":2,"columns":[["id","integer"],["added_at","timestamp without time zone"]],"key":["id"],"set":{}},{"table":["etl","marks"],"owner":["dim","customer"],"role":"watermark","stage":0,"backwards":false,"copy":"undo_9cb676a8850e_4","rows":1,"columns":[["table_name","text"],["mark_value","integer"]],"key":["table_name"],"set":{"mark_value":"11"}}]}');
INSERT INTO loadrewind.actions OVERRIDING SYSTEM VALUE VALUES (2, 'ee4ad7a4-b443-49bd-a35e-a753cb7ae327', 'reset', '["fact.sale"]', 'dba', 'loadrewind', NULL, NULL, NULL, 'Succeeded', NULL, '2026-12-25 22:16:39.429557', '2026-12-25 22:16:39.431419', NULL, '{"targets":[{"table":["fact","sale"],"rewinds":true,"keeps_set":false,"base_rows":0,"newest_before":"2","rows_before":2,"rows_after":0,"unsorted":false,"loads":[{"id":"2","status":"unknown","inserted":1,"closed":0,"order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"},{"id":"1","status":"unknown","inserted":1,"closed":0,"order":[1,0],"first":[0,0],"at":[0,0],"starts":["1"],"ends":[],"last_start":"1"}]}],"changes":[{"table":["fact","sale"],"owner":["fact","sale"],"role":"rows","stage":0,"backwards":false,"copy":"undo_ee4ad7a4b443_1","rows":2,"columns":[["id","bigint"],["amount","integer"],["job","integer"]],"key":["id"],"set":{},"counter":"3"}]}');
INSERT INTO loadrewind.actions OVERRIDING SYSTEM VALUE VALUES (3, '5e512628-bab9-481a-8fe4-0ffc09bd1999', 'rollback', '["fact.refund"]', 'dba', 'loadrewind', NULL, NULL, NULL, 'Succeeded', NULL, '2026-12-25 22:16:39.486199', '2026-12-25 22:16:39.487785', NULL, '{"targets":[{"table":["fact","refund"],"rewinds":true,"keeps_set":false,"base":"1","base_rows":2,"newest_before":"2","newest_after":"1","rows_before":4,"rows_after":2,"unsorted":false,"loads":[{"id":"2","status":"unknown","inserted":2,"closed":0,"order":[2,0],"first":[0,0],"at":[0,0],"starts":["2"],"ends":[],"last_start":"2"}]}],"changes":[{"table":["fact","refund"],"owner":["fact","refund"],"role":"rows","stage":0,"backwards":false,"copy":"undo_5e512628bab9_1","rows":2,"columns":[["amount","integer"],["job","integer"]],"key":[],"set":{}}]}');
INSERT INTO loadrewind.format VALUES (1);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 1, '2026-12-25 22:16:39.371415', 'Lock and compare with the plan', NULL, NULL, NULL);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 2, '2026-12-25 22:16:39.372349', 'Keep a copy', 'dim.customer', 4, NULL);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 3, '2026-12-25 22:16:39.372529', 'Delete versions', 'dim.customer', 4, NULL);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 4, '2026-12-25 22:16:39.373319', 'Keep a copy', 'dim.customer', 1, NULL);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 5, '2026-12-25 22:16:39.373599', 'Reopen versions', 'dim.customer', 1, NULL);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 6, '2026-12-25 22:16:39.374033', 'Keep a copy', 'etl.surrogates', 2, NULL);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 7, '2026-12-25 22:16:39.374228', 'Delete surrogate keys', 'etl.surrogates', 2, NULL);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 8, '2026-12-25 22:16:39.375114', 'Keep a copy', 'etl.marks', 1, NULL);
INSERT INTO loadrewind.log VALUES ('9cb676a8-850e-4004-a863-da0092af413c', 9, '2026-12-25 22:16:39.375348', 'Set the watermark', 'etl.marks', 1, NULL);
INSERT INTO loadrewind.log VALUES ('ee4ad7a4-b443-49bd-a35e-a753cb7ae327', 1, '2026-12-25 22:16:39.430114', 'Lock and compare with the plan', NULL, NULL, NULL);
INSERT INTO loadrewind.log VALUES ('ee4ad7a4-b443-49bd-a35e-a753cb7ae327', 2, '2026-12-25 22:16:39.430774', 'Keep a copy', 'fact.sale', 2, NULL);
INSERT INTO loadrewind.log VALUES ('ee4ad7a4-b443-49bd-a35e-a753cb7ae327', 3, '2026-12-25 22:16:39.431239', 'Empty the table', 'fact.sale', 2, NULL);
INSERT INTO loadrewind.log VALUES ('5e512628-bab9-481a-8fe4-0ffc09bd1999', 1, '2026-12-25 22:16:39.486818', 'Lock and compare with the plan', NULL, NULL, NULL);
INSERT INTO loadrewind.log VALUES ('5e512628-bab9-481a-8fe4-0ffc09bd1999', 2, '2026-12-25 22:16:39.487512', 'Keep a copy', 'fact.refund', 2, NULL);
INSERT INTO loadrewind.log VALUES ('5e512628-bab9-481a-8fe4-0ffc09bd1999', 3, '2026-12-25 22:16:39.487684', 'Delete rows', 'fact.refund', 2, NULL);
INSERT INTO loadrewind.undo_5e512628bab9_1 VALUES (2, 2);
INSERT INTO loadrewind.undo_5e512628bab9_1 VALUES (2, 2);
INSERT INTO loadrewind.undo_9cb676a8850e_1 VALUES (3, 1, 'Bern', 20, '2024-03-02 02:00:00', '2024-03-03 02:00:00');
INSERT INTO loadrewind.undo_9cb676a8850e_1 VALUES (4, 3, 'Riga', 21, '2024-03-02 02:00:00', NULL);
INSERT INTO loadrewind.undo_9cb676a8850e_1 VALUES (5, 1, 'Graz', 30, '2024-03-03 02:00:00', NULL);
INSERT INTO loadrewind.undo_9cb676a8850e_1 VALUES (6, 4, 'Pisa', 31, '2024-03-03 02:00:00', NULL);
INSERT INTO loadrewind.undo_9cb676a8850e_2 VALUES (1, 1, 'Gent', 10, '2024-03-01 02:00:00', '2024-03-02 02:00:00');
INSERT INTO loadrewind.undo_9cb676a8850e_3 VALUES (3, '2024-03-02 02:00:00');
INSERT INTO loadrewind.undo_9cb676a8850e_3 VALUES (4, '2024-03-03 02:00:00');
INSERT INTO loadrewind.undo_9cb676a8850e_4 VALUES ('dim.customer', 31);
INSERT INTO loadrewind.undo_ee4ad7a4b443_1 VALUES (1, 10, 1);
INSERT INTO loadrewind.undo_ee4ad7a4b443_1 VALUES (2, 20, 2);
SELECT pg_catalog.setval('dim.customer_sk_seq', 6, true);
SELECT pg_catalog.setval('fact.sale_id_seq', 1, false);
SELECT pg_catalog.setval('loadrewind.actions_number_seq', 3, true);
ALTER TABLE ONLY dim.customer
    ADD CONSTRAINT customer_pkey PRIMARY KEY (sk);
ALTER TABLE ONLY etl.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (table_name);
ALTER TABLE ONLY etl.surrogates
    ADD CONSTRAINT surrogates_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fact.sale
    ADD CONSTRAINT sale_pkey PRIMARY KEY (id);
ALTER TABLE ONLY loadrewind.actions
    ADD CONSTRAINT actions_id_key UNIQUE (id);
ALTER TABLE ONLY loadrewind.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY loadrewind.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (action_id, line);

--# The sample warehouse of `loadrewind demo`, as templates for sample.c.

-- name: begin
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA temp_store = MEMORY;
PRAGMA application_id = {application_id};
BEGIN;

CREATE TABLE "LoadManagement.UsedTables" (
    Source TEXT NOT NULL, SourceSchema TEXT NOT NULL, SourceTable TEXT NOT NULL,
    ActualTableName TEXT, Active BIT NOT NULL, LoadType TEXT NOT NULL, DeltaColumn TEXT,
    LatestRecord TEXT, DataPlatform TEXT NOT NULL,
    PRIMARY KEY (Source, SourceSchema, SourceTable));
CREATE TABLE "LoadManagement.SurrogateKeys" (
    intKey INTEGER PRIMARY KEY AUTOINCREMENT, hashKey BLOB NOT NULL, jsonKey TEXT NOT NULL,
    TableName TEXT NOT NULL, CreatedAt DATETIME2 NOT NULL);
CREATE TABLE "LoadManagement.LoadLog" (
    RowId INTEGER PRIMARY KEY, TargetTable TEXT NOT NULL, LoadType TEXT, WorkFlow TEXT,
    Pipeline TEXT, PlannedAt DATETIME2, StartedAt DATETIME2, FinishedAt DATETIME2,
    LoadStatus TEXT NOT NULL, Error TEXT);
CREATE TABLE "LoadManagement.DeletedLoads" (
    ProcessID TEXT, TableName TEXT, DateFrom DATETIME2, AppUSer TEXT, DeletedRecords INTEGER,
    DurationMS INTEGER, Status TEXT);
CREATE TABLE "Monitoring.LS_Pipeline" (
    WorkflowID TEXT, PipelineID TEXT, PipelineName TEXT, Process TEXT, Target TEXT,
    DateTime DATETIME2, Started_by TEXT, LoadType TEXT, CopiedRows INTEGER, LatestRecord TEXT,
    ETLDate DATETIME2);
CREATE TABLE "Monitoring.LS_Trans" (
    PipelineID TEXT, "Rows" INTEGER, Step TEXT, DateTime DATETIME2, Status TEXT, Process TEXT,
    log TEXT);
CREATE TABLE "Config.ProcessLog" (
    processID TEXT, logID INTEGER PRIMARY KEY, timestamp DATETIME2, appUser TEXT, spName TEXT,
    spStep TEXT, returnCode INTEGER, message1 TEXT, message2 TEXT, message3 TEXT, message4 TEXT,
    dbUser TEXT, errorMessage TEXT, errorNumber INTEGER);
CREATE TRIGGER "Config.ProcessLog_no_update" BEFORE UPDATE ON "Config.ProcessLog"
BEGIN SELECT RAISE(ABORT, 'The process log is insert only.'); END;
CREATE TRIGGER "Config.ProcessLog_no_delete" BEFORE DELETE ON "Config.ProcessLog"
BEGIN SELECT RAISE(ABORT, 'The process log is insert only.'); END;

INSERT INTO "LoadManagement.UsedTables"
VALUES ('Web', 'dbo', 'Clickstream', 'Clickstream', 1, 'ADDITIONAL', NULL, NULL, 'DL');

--# What one load fetched, and what it makes of each row.
CREATE TEMP TABLE stage (
    id INTEGER PRIMARY KEY, revision, created, modified, key_hash, row_hash, verdict);

--# A source row is an id and a revision. NAME.values turns them into columns, from two numbers:
--# a, which stays with the row, and b, which differs in each revision.
-- name: create
CREATE TEMP TABLE "source.{name}" (id INTEGER PRIMARY KEY, revision, created, modified);
CREATE TABLE "{table}" (
    {name}_RowID INTEGER PRIMARY KEY AUTOINCREMENT,
    {columns},
    ETL_Date DATETIME2 NOT NULL, ETL_EndDate DATETIME2 NOT NULL, IsCurrent BIT NOT NULL,
    KeyHash BLOB NOT NULL, RowHash BLOB NOT NULL, Delta INTEGER NOT NULL);
INSERT INTO "LoadManagement.UsedTables"
VALUES ('ERP', 'dbo', '{name}', '{name}', 1, '{type}', {delta}, NULL, 'DWH');

--# From 0 to 999, for a row on one day.
-- name: dice
((id * 7919 + {seed}) % 65521 * ((id * 104729 + {seed}) % 32749) % 1000)

-- name: office_hours
datetime('{day}', '-1 day', '+8 hours', ((id * 613 + {seed}) % 32400) || ' seconds')

-- name: revise
DELETE FROM "source.{name}" WHERE {dice} >= 1000 - {removes};
UPDATE "source.{name}" SET revision = revision + 1, modified = {office_hours}
WHERE {dice} < {changes};

-- name: revise_and_add
{revise}
WITH RECURSIVE fresh (id) AS (
    SELECT {first_id} UNION ALL SELECT id + 1 FROM fresh WHERE id < {last_id})
INSERT INTO "source.{name}" SELECT id, 0, {office_hours}, NULL FROM fresh;

--# The steps of a load.
-- name: fetch
DELETE FROM stage;
INSERT INTO stage
SELECT *, CAST(printf('%08x', id * 2654435761 % 4294967296) AS BLOB),
       CAST(printf('%08x', (id * 1000 + revision) * 2246822519 % 4294967296) AS BLOB), 'new'
FROM "source.{name}" WHERE {fetched};

-- name: fetched.all
1

-- name: fetched.none
0

-- name: fetched.newer
coalesce(modified, created) > coalesce((SELECT LatestRecord FROM "LoadManagement.UsedTables"
                                        WHERE ActualTableName = '{name}'), '')

-- name: lose_later_pages
DELETE FROM stage WHERE id % 5 >= 2;

-- name: compare
UPDATE stage SET verdict = iif(t.RowHash = row_hash, 'same', 'changed')
FROM "{table}" AS t WHERE t.KeyHash = key_hash AND t.IsCurrent = 1;

-- name: close
UPDATE "{table}" SET ETL_EndDate = '{stamp}', IsCurrent = 0 WHERE IsCurrent = 1

-- name: close_changed
{close} AND KeyHash IN (SELECT key_hash FROM stage WHERE verdict = 'changed');

-- name: log_closed
INSERT INTO "Monitoring.LS_Trans"
VALUES ('{pipeline}', changes(), 'Closed rows', '{finished}', 'SUCCEEDED', 'Load', NULL);

-- name: close_missing
{close} AND KeyHash NOT IN (SELECT key_hash FROM stage);
{log_closed}

-- name: close_all
{close};
{log_closed}

-- name: truncate
DELETE FROM "{table}";

-- name: insert
INSERT INTO "{table}"
SELECT NULL, {values},
       '{stamp}', '2999-01-01 00:00:00.0000000', 1, key_hash, row_hash, verdict = 'changed'
FROM (SELECT *, id * 2654435761 % 1000003 AS a,
             (id * 40503 + revision * 7654321) * 48271 % 1000003 AS b
      FROM stage WHERE verdict <> 'same');
INSERT INTO "Monitoring.LS_Trans"
SELECT '{pipeline}', (SELECT count(*) FROM stage WHERE verdict = column1), column2, '{finished}',
       'SUCCEEDED', 'Load', NULL
FROM (VALUES ('new', 'New rows'), ('changed', 'Delta rows'));

-- name: add_keys
INSERT INTO "LoadManagement.SurrogateKeys" (hashKey, jsonKey, TableName, CreatedAt)
SELECT key_hash, json_object('{name}ID', id), '{name}', '{stamp}' FROM stage
WHERE verdict = 'new' AND key_hash NOT IN (SELECT hashKey FROM "LoadManagement.SurrogateKeys"
                                           WHERE TableName = '{name}');

-- name: move_watermark
UPDATE "LoadManagement.UsedTables"
SET LatestRecord = coalesce((SELECT max(coalesce(modified, created)) FROM stage), LatestRecord)
WHERE ActualTableName = '{name}';

-- name: log
INSERT INTO "LoadManagement.LoadLog"
VALUES (NULL, '{name}', '{type}', '{job}-{day}', '{pipeline}', '{day} 02:00:00.0000000',
        '{started}', '{finished}', iif({error} IS NULL, 'SUCCEEDED', 'FAILED'), {error});
INSERT INTO "Monitoring.LS_Pipeline"
SELECT '{job}-{day}', '{pipeline}', 'PL_Load_{name}', 'Load', '{name}', '{started}', 'Schedule',
       '{type}', (SELECT count(*) FROM stage), LatestRecord, '{stamp}'
FROM "LoadManagement.UsedTables" WHERE ActualTableName = '{name}';
INSERT INTO "Monitoring.LS_Trans"
SELECT '{pipeline}', NULL, 'Copy page 3 of 5', '{finished}', 'FAILED', 'Load', {error}
WHERE {error} IS NOT NULL;

--# The run has begun, and that is the last that anybody has heard of it.
-- name: hang
INSERT INTO "LoadManagement.LoadLog"
VALUES (NULL, '{name}', '{type}', '{job}-{day}', '{pipeline}', '{day} 02:00:00.0000000',
        '{started}', NULL, 'RUNNING', NULL);

--# The batch tables: a job a night, and a run a night with a cycle for each file in the inbox.
-- name: create_batches
CREATE TABLE "fact.Sales" (
    SaleID INTEGER PRIMARY KEY, SoldOn DATE NOT NULL, ProductID INTEGER NOT NULL,
    Amount DECIMAL(10, 2) NOT NULL, id_job INTEGER NOT NULL);
CREATE TABLE "inbox.Payments" (
    PaymentID INTEGER PRIMARY KEY, PaidOn DATE NOT NULL, InvoiceID INTEGER NOT NULL,
    Amount DECIMAL(10, 2) NOT NULL, FileName TEXT NOT NULL);
CREATE TABLE "fact.Payments" (
    PaymentID INTEGER PRIMARY KEY, PaidOn DATE NOT NULL, InvoiceID INTEGER NOT NULL,
    Amount DECIMAL(10, 2) NOT NULL, LoadID INTEGER NOT NULL, RunID INTEGER NOT NULL,
    Cycle INTEGER NOT NULL);
CREATE TABLE "fact.PaymentFees" (
    PaymentID INTEGER PRIMARY KEY, Fee DECIMAL(10, 2) NOT NULL, LoadID INTEGER NOT NULL,
    RunID INTEGER NOT NULL, Cycle INTEGER NOT NULL);

-- name: numbers
WITH RECURSIVE numbers (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM numbers WHERE id < {rows})

-- name: insert_sales
{numbers}
INSERT INTO "fact.Sales"
SELECT NULL, date('{day}', '-1 day'), 1 + {dice} % 400, 5 + {dice} / 4.0, 0 FROM numbers;

-- name: promote_sales
UPDATE "fact.Sales" SET id_job = (SELECT max(id_job) + 1 FROM "fact.Sales") WHERE id_job = 0;

-- name: file_name
printf('bank-%s-%s.csv', {run}, {cycle})

-- name: receive_file
{numbers}
INSERT INTO "inbox.Payments"
SELECT NULL, date('{day}', '-1 day'), 1 + {dice}, 20 + {dice} * 1.25, {file_name} FROM numbers;

-- name: load.fact.Payments
INSERT INTO "fact.Payments"
SELECT PaymentID, PaidOn, InvoiceID, Amount, {load}, {run}, {cycle}
FROM "inbox.Payments" WHERE FileName = {file_name};
SELECT changes();

-- name: load.fact.PaymentFees
INSERT INTO "fact.PaymentFees"
SELECT PaymentID, round(Amount * 0.012, 2), {load}, {run}, {cycle}
FROM "inbox.Payments" WHERE FileName = {file_name};
SELECT changes();

--# A star without foreign keys, with a log of its own. Last night's run lost the shops' towns, and
--# changed no article. The articles' periods hold the source's times.
-- name: star
CREATE TABLE "star.run_log" (run_id integer, table_name text, started_at datetime,
    finished_at datetime, status varchar(12), PRIMARY KEY (run_id, table_name));
CREATE TABLE "star.dim_shop" (shop_key integer PRIMARY KEY, shop_id integer, town text,
    known_since datetime, known_until datetime);
CREATE TABLE "star.dim_article" (article_key integer PRIMARY KEY, article_id integer, price real,
    known_since datetime, known_until datetime, run_id integer);
CREATE TABLE "star.fact_receipt" (receipt_id integer PRIMARY KEY, shop_key integer,
    article_key integer, units integer, run_id integer);
CREATE TEMP TABLE star_numbers AS {numbers} SELECT id FROM numbers;
CREATE TEMP TABLE star_runs AS
SELECT id AS night, 8798 + id AS run_id, datetime('{day} 02:20', (id - 14) || ' days') AS at
FROM star_numbers WHERE id <= 14;
INSERT INTO "star.run_log"
SELECT run_id, name, datetime(at, step || ' minutes'), datetime(at, step || ' minutes', '40 seconds'), 'OK'
FROM star_runs, (SELECT 0 AS step, 'dim_shop' AS name UNION SELECT 1, 'dim_article'
    UNION SELECT 2, 'fact_receipt');
INSERT INTO "star.dim_shop" (shop_id, town, known_since, known_until)
SELECT id, iif(night = 14, 'n/a', 'Town ' || ((id * 7 + night) % 30)), at,
    lead(at) OVER (PARTITION BY id ORDER BY night)
FROM (SELECT night, datetime(at, '5 seconds') AS at FROM star_runs), star_numbers
WHERE id <= 40 AND (night = 1 OR id % 6 = night % 6) ORDER BY night, id;
INSERT INTO "star.dim_article" (article_id, price, known_since, known_until, run_id)
SELECT id, 1.5 + (id * 3 + night) % 20, changed, lead(changed) OVER (PARTITION BY id ORDER BY night), run_id
FROM (SELECT id, night, run_id, datetime(at, (-420 - id * 7) || ' minutes') AS changed
    FROM star_runs, star_numbers WHERE night = 1 OR (night < 14 AND id % 9 = night % 9))
ORDER BY night, id;
INSERT INTO "star.fact_receipt" (shop_key, article_key, units, run_id)
SELECT (SELECT max(shop_key) FROM "star.dim_shop"
        WHERE shop_id = 1 + id % 40 AND known_since < datetime(r.at, '1 hour')),
    (SELECT max(article_key) FROM "star.dim_article" AS a
        WHERE article_id = 1 + (id * 7 + night) % {rows} AND a.run_id <= r.run_id),
    1 + (id + night) % 5, run_id
FROM star_runs AS r, star_numbers WHERE id > night * 5 % 11 ORDER BY night, id;

-- name: end
CREATE VIEW "Report.CurrentCustomer" AS
SELECT CustomerID, Name, City, CreditLimit FROM "ODS.Customer" WHERE IsCurrent = 1;
CREATE VIEW "Report.CreditByCity" AS
SELECT City, count(*) AS Customers, sum(CreditLimit) AS Credit
FROM "Report.CurrentCustomer" GROUP BY City;
COMMIT;

--# Words to build values from.
-- name: person
json_extract(json_array('Ada', 'Bram', 'Chloé', 'Daan', 'Elif', 'Femke', 'Günter', 'Hana', 'Iris',
                        'Joost', 'Karim'), printf('$[%d]', a % 11)) || ' ' ||
json_extract(json_array('Bakker', 'de Vries', 'Jansen', 'Müller', 'Nowak', 'O''Neill', 'Peeters',
                        'Rossi', 'Smit', 'Tanaka', 'Visser', 'Weber', 'Yılmaz'),
             printf('$[%d]', a % 13))

-- name: town
json_extract(json_array('Amsterdam', 'Antwerpen', 'Berlin', 'Eindhoven', 'Gent', 'Köln', 'Liège',
                        'Rotterdam', 'Utrecht'), printf('$[%d]', (a + revision / 2) % 9))

-- name: article
json_extract(json_array('Bolt', 'Bracket', 'Cable', 'Gasket', 'Hinge', 'Pump', 'Valve'),
             printf('$[%d]', a % 7))

-- name: touched
coalesce(modified, created)

-- name: Customer.columns
CustomerID INTEGER NOT NULL, Name TEXT, City TEXT, CreditLimit INTEGER, ModifiedDate DATETIME2
-- name: Customer.values
id, {person}, {town}, 500 + b % 400 * 50, {touched}

-- name: CustomerAddress.columns
AddressID INTEGER NOT NULL, CustomerID INTEGER, Street TEXT, City TEXT, CreatedDate DATETIME2,
ModifiedDate DATETIME2
-- name: CustomerAddress.values
id, 1 + a % 1200, 'Stationsweg ' || (1 + b % 240), {town}, created, modified

-- name: Employee.columns
EmployeeID INTEGER NOT NULL, Name TEXT, Office TEXT, HoursPerWeek INTEGER
-- name: Employee.values
id, {person}, {town}, 40 - (a + revision) % 5 * 4

-- name: ExchangeRate.columns
RateID INTEGER NOT NULL, Currency TEXT, Rate DECIMAL(10, 4)
-- name: ExchangeRate.values
id, substr('USDGBPCHFSEKNOKDKKPLNCZKJPYCAD', id * 3 - 2, 3), round(0.8 + a % 9 + b % 500 / 1e4, 4)

-- name: Invoice.columns
InvoiceID INTEGER NOT NULL, CustomerID INTEGER, Total DECIMAL(10, 2), Paid DECIMAL(10, 2),
ModifiedDate DATETIME2
-- name: Invoice.values
id, 1 + a % 1200, 100 + a % 9000 / 4.0, min(revision, 4) * 25, {touched}

-- name: Product.columns
ProductID INTEGER NOT NULL, Name TEXT, SupplierID INTEGER, WeightGrams INTEGER
-- name: Product.values
id, {article} || ' ' || (10 + a % 90), 1 + a % 60, 20 + b % 5000

-- name: ProductPrice.columns
ProductID INTEGER NOT NULL, ListPrice DECIMAL(10, 2)
-- name: ProductPrice.values
id, 2 + a % 800 / 4.0 + revision * 0.25

-- name: SalesOrder.columns
OrderID INTEGER NOT NULL, CustomerID INTEGER, Status TEXT, CreatedDate DATETIME2,
ModifiedDate DATETIME2
-- name: SalesOrder.values
id, 1 + a % 1200, CASE revision WHEN 0 THEN 'open' WHEN 1 THEN 'shipped' ELSE 'invoiced' END,
created, modified

-- name: SalesOrderLine.columns
LineID INTEGER NOT NULL, OrderID INTEGER, ProductID INTEGER, Quantity INTEGER,
ModifiedDate DATETIME2
-- name: SalesOrderLine.values
id, (id + 2) / 3, 1 + a % 400, 1 + b % 48, {touched}

-- name: Stock.columns
ProductID INTEGER NOT NULL, OnHand INTEGER
-- name: Stock.values
id, b % 900

-- name: Supplier.columns
SupplierID INTEGER NOT NULL, Name TEXT, City TEXT, PaymentDays INTEGER
-- name: Supplier.values
id, {article} || ' Works ' || id, {town}, 14 + (a + revision) % 4 * 15

-- name: WebEvent.columns
EventID INTEGER NOT NULL, CustomerID INTEGER, Page TEXT, EventTime DATETIME2
-- name: WebEvent.values
id, 1 + a % 1200, '/products/' || lower({article}), created

-- name: finance.columns
EntryID INTEGER NOT NULL, Account INTEGER, Amount DECIMAL(10, 2), ModifiedDate DATETIME2
-- name: finance.values
id, 4000 + a % 90 * 10, 5 + b % 40000 / 4.0, {touched}

# Runs the suite against Microsoft's SQL Server.
#
# This workflow has not been run yet. So far the T-SQL tests have only met Babelfish, so its first
# run may find differences between the two.
name: SQL Server

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    services:
      sqlserver:
        image: mcr.microsoft.com/mssql/server:2022-latest
        env:
          ACCEPT_EULA: "Y"
          MSSQL_PID: Developer
          # The server lives for one job, and only that job can reach it.
          MSSQL_SA_PASSWORD: Throwaway-4-tests
    env:
      LOADREWIND_TEST_SQLSERVER: sqlserver://sa:Throwaway-4-tests@sqlserver:1433/loadrewind_test?encrypt=trust
    steps:
      - uses: actions/checkout@v4

      - name: Wait for the server, and create the test database
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends freetds-bin
          echo 'CREATE DATABASE loadrewind_test' >/tmp/create.sql
          for attempt in $(seq 60); do
            bsqldb -S sqlserver:1433 -U sa -P Throwaway-4-tests -i /tmp/create.sql && exit 0
            echo "Attempt $attempt failed"
            sleep 2
          done
          exit 1

      - name: Run the tests
        run: ./dev test --no-lint

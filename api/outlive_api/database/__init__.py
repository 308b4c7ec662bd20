"""Tables, transactions, migrations and copies, on SQLite and Postgres alike."""

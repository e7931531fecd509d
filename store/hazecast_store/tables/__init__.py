"""The SQL of each table. Validation and the audit entry belong to the services above."""

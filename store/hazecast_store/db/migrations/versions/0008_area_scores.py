"""Record which stations the scores of a run rest on, and keep the scores of districts."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

BIG_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    """Add the column and the table. Earlier scores keep a null there, since they rest on every station."""
    op.add_column("verifications", sa.Column("rests_on", sa.Text))
    op.create_table(
        "district_verifications",
        sa.Column("area_key", sa.Integer, primary_key=True),
        sa.Column("run_key", BIG_KEY, sa.ForeignKey("forecast_runs.key"), primary_key=True),
        sa.Column("tally", sa.JSON, nullable=False),
        sa.Column("rests_on", sa.Text, nullable=False),
    )


def downgrade() -> None:
    """Remove them, so that an empty database can take a backup of the earlier format."""
    op.drop_table("district_verifications")
    op.drop_column("verifications", "rests_on")

-- Made-up data, stored by the code of this format. Never edit it.
BEGIN TRANSACTION;
CREATE TABLE reports (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
INSERT INTO "reports" VALUES(1,'65acdf0bea19dce1-1','{"id":"65acdf0bea19dce1-1","node":"0013A20041AEB54E","observed_at":"2026-06-01T02:00:00Z","interval_s":60,"sequence":1,"values":{"pm25":12.0}}');
INSERT INTO "reports" VALUES(2,'65acdf0bea19dce1-2','{"id":"65acdf0bea19dce1-2","node":"0013A20041AEB54E","observed_at":"2026-06-01T02:00:00Z","interval_s":60,"sequence":2,"values":{"pm25":12.0}}');
CREATE TABLE samples (
    node TEXT, slot INTEGER, fingerprint TEXT NOT NULL, observed_at_s REAL NOT NULL, PRIMARY KEY (node, slot)
) WITHOUT ROWID;
INSERT INTO "samples" VALUES('0013A20041AEB54E',1,'(1, 1, (''pm25'', 12.0))',1780279200.0);
INSERT INTO "samples" VALUES('0013A20041AEB54E',2,'(1, 2, (''pm25'', 12.0))',1780279200.0);
COMMIT;
PRAGMA user_version = 1;

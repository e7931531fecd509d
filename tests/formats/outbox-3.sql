-- Made-up data, stored by the code of this format. Never edit it.
BEGIN TRANSACTION;
CREATE TABLE accounts (node TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "accounts" VALUES('0013A20041AEB54E','{"received": 2, "duplicates": 0, "lost": 0, "waiting": 2, "dropped": 0, "heard_at_s": 1780279200.0, "gap_s": 0.0, "longest_gap_s": 0.0, "boot": 1, "highest": 2, "missing": []}');
CREATE TABLE boots (id TEXT PRIMARY KEY, time_s REAL NOT NULL, checksum INTEGER);
INSERT INTO "boots" VALUES('boot',1780278200.0,3228001742);
CREATE TABLE reports (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, json TEXT NOT NULL, boot TEXT, uptime_s REAL, checksum INTEGER);
INSERT INTO "reports" VALUES(1,'067a858ac714aacc-1','{"id":"067a858ac714aacc-1","node":"0013A20041AEB54E","observed_at":"2026-06-01T02:00:00Z","interval_s":60,"sequence":1,"boot":1,"values":{"pm25":12.0}}',NULL,NULL,2239069977);
INSERT INTO "reports" VALUES(2,'067a858ac714aacc-2','{"id":"067a858ac714aacc-2","node":"0013A20041AEB54E","observed_at":"2026-06-01T02:00:00Z","interval_s":60,"sequence":2,"boot":1,"values":{"pm25":12.0}}','boot',1000.0,2478430743);
CREATE TABLE samples (
        node TEXT, slot INTEGER, fingerprint TEXT NOT NULL, observed_at_s REAL NOT NULL, uptime_s REAL,
        PRIMARY KEY (node, slot)
    ) WITHOUT ROWID;
INSERT INTO "samples" VALUES('0013A20041AEB54E',1,'(1, 1, (''pm25'', 12.0))',1780279200.0,1000.0);
INSERT INTO "samples" VALUES('0013A20041AEB54E',2,'(1, 2, (''pm25'', 12.0))',1780279200.0,1000.0);
COMMIT;
PRAGMA user_version = 3;

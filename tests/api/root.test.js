import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { startPostgres } from '../../dist/run/services/postgres.js';
import { install } from '../../dist/setup/provide.js';
import { recipes } from '../../dist/setup/tools.js';

const skip = (process.platform !== 'linux' || process.getuid() !== 0) && 'It needs root on Linux.';

test(
  "under root, the PostgreSQL in root's cache runs as another user, and no folder is opened up",
  { skip },
  async (t) => {
    process.env.LOADLAB_POSTGRESQL = (await install(recipes.postgresql)).home;
    const closed = mkdtempSync(join(tmpdir(), 'loadlab test '));
    t.after(() => rmSync(closed, { recursive: true }));
    process.env.TMPDIR = closed;
    process.umask(0o077);

    const postgres = await startPostgres({ logFile: join(closed, 'postgres.log') });
    t.after(() => postgres.stop());
    const server = `/proc/${postgres.child.pid}`;
    const data = readlinkSync(`${server}/cwd`);
    assert.notEqual(statSync(data).uid, 0);
    assert.equal(statSync(closed).mode & 0o777, 0o700);
    assert.equal(statSync(join(process.env.LOADLAB_POSTGRESQL, 'bin', 'postgres')).uid, 0);
    await postgres.stop();
    assert.ok(!existsSync(data));
  },
);

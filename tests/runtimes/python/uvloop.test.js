import { join } from 'node:path';
import { test } from 'node:test';
import { python } from '../../../dist/runtimes/python/attach.js';
import { scratchFolder, startProbed, until } from '../probed.js';
import { withDrivers } from './builds.js';

const APP = `
import os, fastapi, uvicorn
app = fastapi.FastAPI()
app.get("/health")(lambda: "ok")
uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), loop="uvloop")
`;

test('Python 3.12: a uvloop, which has no frame of its own, is watched', async (t) => {
  const folder = scratchFolder(t, { 'app.py': APP });
  const service = await startProbed(t, python, {
    command: join(await withDrivers(), 'python'),
    args: ['app.py'],
    folder,
  });
  await until(() => service.readings().some((reading) => 'loopDelayMs' in reading));
});

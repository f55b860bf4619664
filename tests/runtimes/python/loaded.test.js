import assert from 'node:assert/strict';
import { existsSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { python } from '../../../dist/runtimes/python/attach.js';
import { scratchFolder, startProbed, until } from '../probed.js';
import { prepareService } from './service.js';

const { command } = await prepareService();

test('Python: each loaded file is listed once by its real path, and no lazy module is woken', async (t) => {
  const folder = scratchFolder(t, {
    'real/early.py': '',
    'late.py': '',
    'lazy.py': 'print("woken")',
    'main.py': `import importlib.util, sys, types
sys.path.append("link")
import early
spec = importlib.util.find_spec("lazy")
spec.loader = importlib.util.LazyLoader(spec.loader)
sys.modules["lazy"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["lazy"])
class Eager(types.ModuleType):
    __dict__ = property(lambda self: print("woken"))
    def __getattr__(self, name): print("woken")
sys.modules.update(eager=Eager("eager"), blocked=None, again=early)
sys.stdin.readline()
import late
sys.stdin.read()`,
  });
  symlinkSync('real', join(folder, 'link'));
  const list = join(folder, 'loaded.txt');
  const service = await startProbed(t, python, { command, args: ['main.py'], folder }, { LOADLAB_LOADED_FILE: list });
  const root = realpathSync(folder);
  const lines = () => (existsSync(list) ? readFileSync(list, 'utf8').split('\n') : []);
  const own = () => lines().flatMap((line) => (line.startsWith(root) ? line.slice(root.length + 1) : []));
  await until(() => own().length >= 2);
  service.child.stdin.write('\n');
  await until(() => own().includes('late.py'));
  service.child.stdin.end();
  assert.deepEqual(await service.ended, { code: 0, signal: null, printed: '' });
  assert.deepEqual(own().sort(), ['late.py', 'main.py', 'real/early.py']);
});

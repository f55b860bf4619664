// Loaded with --require, before the service's code. Every Node that the command starts reads this file, so it keeps to
// old syntax, and throws nothing.
function giveUp(/** @type {unknown} */ why) {
  console.error('The loadlab probe is not recording: ' + why);
}

if (process.env.LOADLAB_PROBE_FILE) {
  try {
    if (process.permission) giveUp("Node's permission model allows no probe.");
    else if (parseInt(process.versions.node) < 18) giveUp('it needs Node 18 or newer.');
    else if (/--snapshot-blob/.test(process.execArgv.join())) giveUp('it cannot join a startup snapshot.');
    else require('./start.cjs').start(__filename, process.env.LOADLAB_PROBE_FILE);
  } catch (error) {
    giveUp(error);
  }
}

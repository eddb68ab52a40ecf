// Preloaded into the platform. Resident memory depends on when V8 last collected, so on SIGUSR2 this collects and tells.
const { renameSync, writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');

process.on('SIGUSR2', () => {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  const file = `${process.env.ISOMER_HOME}/live-heap`;
  writeFileSync(`${file}.partial`, String(process.memoryUsage().heapUsed));
  renameSync(`${file}.partial`, file);
});

// An `import` of one of these reads all its lazy exports, which for `node:http` loads a whole fetch client.
export const fs = process.getBuiltinModule('node:fs');
export const http = process.getBuiltinModule('node:http');
export const net = process.getBuiltinModule('node:net');
export const util = process.getBuiltinModule('node:util');

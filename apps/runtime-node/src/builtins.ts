// Importing these as ES modules would run each of their lazy getters, and so load undici and more at every start.
export const fs = process.getBuiltinModule('node:fs');
export const http = process.getBuiltinModule('node:http');
export const nodeModule = process.getBuiltinModule('node:module');
export const net = process.getBuiltinModule('node:net');
export const util = process.getBuiltinModule('node:util');

// What jest's `cluster` project sets for the helpers in ../support. They read it as they load, so import this first.
Object.assign(globalThis, { ON_CLUSTER: true });

/** What OpenWhisk's Node.js image has installed, so that an action may require it without bringing it. */
export const PREINSTALLED = ['express', 'openwhisk', 'redis', 'serialize-error', 'uuid'];
/** With the one that only the adapter uses. */
export const SHIPPED = [...PREINSTALLED, 'tar-stream'];
/** Beside the bundled runtime, with one file for each. */
export const LIBRARY_FOLDER = 'action-libraries';

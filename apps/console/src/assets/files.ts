// Only a run from source gets here. In the CLI and the image, `embedWeb` puts the built files in this module's place.
export { buildWeb as readFiles } from '../../scripts/build-web.js';

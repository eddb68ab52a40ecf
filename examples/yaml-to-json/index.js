// The folder has no node_modules, so the platform installs `yaml` when it is deployed.
import { parse } from 'yaml';

export default async function yamlToJson({ request }) {
  try {
    const body = JSON.stringify(parse(String(request.rawBody ?? '')));
    return { status: 200, headers: { 'content-type': 'application/json' }, body };
  } catch (error) {
    return { status: 400, headers: { 'content-type': 'text/plain' }, body: error.message };
  }
}

import { readAnswer, send } from '@isomer/platform-client/http';
import type { Bundle } from './bundle.ts';

export function addMetrics(bundle: Bundle, name: string, address: Parameters<typeof send>[0]): Promise<void> {
  return bundle.add(`metrics/${name}.txt`, async (signal) => {
    const response = await send(address, { path: '/metrics', signal });
    const text = await readAnswer(response);
    if (response.statusCode !== 200) throw new Error(`/metrics answered ${response.statusCode}.`);
    return bundle.redact(text);
  });
}

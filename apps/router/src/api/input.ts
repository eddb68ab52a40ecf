import { inputParser } from '@isomer/service/input';
import { HTTPException } from 'hono/http-exception';

export { limitUpTo } from '@isomer/service/input';

export const parse = inputParser((message) => new HTTPException(400, { message: `${message}\n` }));

import { Mux } from '../src/index.ts';

/** A route is a path or its fields. Its value is its id, by default its path, and earlier routes are older. */
export function muxOf(routes, options) {
  const mux = new Mux(options);
  for (const [index, given] of routes.entries()) {
    const route = typeof given === 'string' ? { path: given } : given;
    const id = route.id ?? route.path;
    mux.add({ id, kind: 'exact', order: String(index).padStart(6, '0'), value: id, ...route });
  }
  return mux;
}

export const prefix = (path, fields) => ({ path, kind: 'prefix', ...fields });

/** The winner's value, or the status if there is none. */
export function outcome(mux, path, { method = 'GET', host = 'localhost' } = {}) {
  const result = mux.match(method, host, path);
  return result.status === 'matched' ? result.value : result.status;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const PATHS = {
  alert: 'M8 2.2 14.3 13.3H1.7zM8 6.5v3M8 11.3v.1',
  check: 'm3 8.5 3.3 3.3L13 4.7',
  close: 'm4 4 8 8M12 4l-8 8',
  copy: 'M5.8 5.8h7.7v7.7H5.8zM10.2 3.5v-1H2.5v7.7h1',
  down: 'm4.5 6.3 3.5 3.5 3.5-3.5',

  file: 'M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5',
  function: 'M4 2.5h1c1.3 0 1.8.6 2.3 1.8l3 7.6c.4 1.1.9 1.6 2.2 1.6M8 6.3l-4.5 7.2',
  history: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 4.8V8l2.2 1.5',
  inbox: 'M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l.8 1.5h3.4l.8-1.5H14',
  info: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 7.5v3.3M8 5.2v.1',
  left: 'M9.8 4.5 6.3 8l3.5 3.5',
  menu: 'M2.5 4h11M2.5 8h11M2.5 12h11',
  moon: 'M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  play: 'M4.5 3v10l8.5-5z',
  refresh: 'M13.3 6.5A5.5 5.5 0 1 0 13 10.3M13.5 2.8v3.7H9.8',
  release: 'M2.5 2.5h5.2l6 6-5.2 5.2-6-6zM5.5 5.5v.1',
  right: 'm6.3 4.5 3.5 3.5-3.5 3.5',
  screen: 'M2 3h12v8H2zM5.5 13.5h5',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.2 3.2',
  signOut: 'M6.5 2.5H3v11h3.5M6.5 8h7M11 5.3 13.7 8 11 10.7',
  sun: 'M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
  tenants: 'M3 14V2.5h6.5V14M9.5 6.5H13V14M1.8 14h12.4M5.5 5.5H7M5.5 8H7M5.5 10.5H7',
  undo: 'M5.5 3 2.5 6l3 3M2.5 6h7.3a3.5 3.5 0 0 1 0 7H7',
  up: 'M4.5 9.8 8 6.3l3.5 3.5',
  usage: 'M3.5 13.5v-4M8 13.5v-11M12.5 13.5v-7',
  workflow: 'M2 2h4.5v4.5H2zM9.5 9.5H14V14H9.5zM4.3 6.5v3.3a2 2 0 0 0 2 2h3.2',
};

export type IconName = keyof typeof PATHS;

/** Decoration only: the words beside it, or its button's label, carry the meaning. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

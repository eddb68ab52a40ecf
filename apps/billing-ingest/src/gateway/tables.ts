import type { Migration } from '@isomer/statestore/sql';

export type GatewayTables = Record<never, never>;

export const createGatewayTables: Migration = () => [];

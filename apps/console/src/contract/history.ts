import type { Activation, ActivationList, ActivationLogs } from '@isomer/protocol/billing-api';
import type { Part } from './common.ts';

export type Call = Activation;

/**
 * `GET NS/history?function&status&trigger&requestId&since&until&limit&cursor`, newest first; 50 by default and at most 200.
 * `status` is `failed`, `succeeded`, `running`, a code or a class such as `5xx`. `next` may come with few or no calls.
 */
export type CallList = ActivationList;

export interface CallLines extends ActivationLogs {
  /** Why there are none, if so. */
  whyNone?: string | undefined;
}

/** `GET NS/history/ID`. A call's record takes about a second to arrive, which this waits for. */
export interface CallDetail {
  call: Call;
  logs: Part<CallLines>;
}

// A trigger's feed: which it is, and what it was told.
import type { KubeObject } from '@isomer/api';
import { describeError, errorCode } from '@isomer/service/errors';
import { annotationOf, objectOf } from '../entities/entity.ts';
import { parseQualified } from '../entities/names.ts';
import { namesMonthByNumber, translateCron } from '../feeds/cron.ts';
import { feedKindOf, feedResources } from '../feeds/mapping.ts';
import { type FoundTrigger, type Inventory, pathOf } from './inventory.ts';

/** Undefined for a trigger that has none. `kind` is undefined for a feed that does not exist here. */
export function feedOf(trigger: FoundTrigger, inventory: Inventory) {
  const written = annotationOf(trigger, 'feed');
  if (typeof written !== 'string') return undefined;
  const isQualified = written.startsWith('/') || written.split('/').length === 3;
  const named = parseQualified(isQualified ? written : `/_/${written}`, trigger.namespace);
  const [pkg, name] = named?.name.split('/') ?? [];
  const holder = inventory.namespaces.get(named?.namespace ?? '')?.package.get(`/${named?.namespace}/${pkg}`);
  const origin = holder?.binding ? pathOf(holder.binding) : `/${named?.namespace}/${pkg}`;
  const action = named ? `/${named.namespace}/${named.name}` : 'of its annotation';
  return { action, kind: feedKindOf(`${origin}/${name}`), bound: objectOf(holder?.parameters ?? []) };
}

/** An alarm's READ calls `trigger_payload` just `payload`. */
function settingsOf({ feedSettings, parameters }: FoundTrigger): Record<string, unknown> {
  if (!feedSettings) return objectOf(parameters);
  const { payload, name: _name, namespace: _namespace, triggerName: _triggerName, ...rest } = feedSettings;
  const renamed = { trigger_payload: payload, ...rest };
  return Object.fromEntries(Object.entries(renamed).filter(([, value]) => value !== undefined && value !== null));
}

/** Nothing for a trigger with no feed, or with one that is reported. */
export function feedObjects(
  trigger: FoundTrigger,
  inventory: Inventory,
  placement: Parameters<typeof feedResources>[1],
): KubeObject[] {
  const feed = feedOf(trigger, inventory);
  if (!feed) return [];
  const subject = `feed of trigger ${pathOf(trigger)}`;
  const leaveOut = (text: string) => {
    inventory.leaveOut(subject, text);
    return [];
  };
  const { kind } = feed;
  if (!kind) return leaveOut(`The feed ${feed.action} does not exist here. Have its source fire the trigger by POST.`);
  if (trigger.isFeedStopped) return leaveOut('It is stopped at the source.');
  const parameters = { ...feed.bound, ...settingsOf(trigger) };
  if (!trigger.feedSettings && !['cron', 'minutes', 'date', 'topic'].some((key) => key in parameters)) {
    return leaveOut('Only the feed itself knows its settings. Read them with --apihost and --read-feeds.');
  }
  const cron = String(parameters.cron ?? '');
  if (kind === 'alarm' && cron) {
    parameters.cron = translateCron(cron);
    if (!parameters.cron) return leaveOut('Its cron is no schedule of five or six fields, with months from 0 to 11.');
  }
  try {
    const objects = feedResources({ trigger: trigger.name, kind, parameters }, placement);
    if (kind === 'alarm' && namesMonthByNumber(cron)) {
      inventory.note(subject, `OpenWhisk counts months from 0, so its schedule is "${parameters.cron}".`);
    }
    if (kind === 'interval') inventory.note(subject, 'Its interval counts from when the specs are applied.');
    if ('topic' in parameters) inventory.note(subject, 'It reads from the newest message on, one message at a time.');
    return objects;
  } catch (error) {
    if (errorCode(error) !== 'WHISK_REFUSAL') throw error;
    // The present time in a message would change the report at each run.
    return leaveOut(describeError(error).replace(/later than \S+\.$/, 'in the future.'));
  }
}

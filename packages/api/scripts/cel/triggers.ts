import {
  BUILT_IN_BROKERS,
  CONNECTOR_POD_FIELDS,
  KEDA_BROKERS,
  NAME_CHECKED_BROKERS,
  WATCHED_TYPES,
} from '../../src/rules/event-triggers.ts';
import { ROUTER_PATHS } from '../../src/rules/http-trigger.ts';
import { functionReferenceRules, isSubdomain, oneOf, sameNamespace, topicRules } from './common.ts';
import { type Field, ifPresent, ifSet, literal, matches, type Rule, spec, unless, when } from './rule.ts';

const LABEL_VALUE = /^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$/;

const absolutePath = (path: Field) => ifSet(path, path.must(`${path.text}.startsWith("/")`, 'must start with "/"'));

function routePath(path: Field): Rule[] {
  return [
    absolutePath(path),
    path.must(`${path.text} != "/"`, 'must not be "/" alone; choose a longer path, such as "/app"'),
    path.must(`!(".." in ${path.text}.split("/"))`, 'must not have a ".." segment; remove it'),
    path.must(
      `!(${path.text} in ${literal([...ROUTER_PATHS])} || ${path.text}.startsWith("/fission-function/"))`,
      'belongs to the router itself; choose another path',
    ),
  ].flat();
}

function exposureRules(): Rule[] {
  const [host, route] = [spec.at('ingressconfig.host'), spec.at('routeConfig')];
  const [parents, tls] = [route.at('gateway.parentRefs'), route.at('tls')];
  const domain = `${host.text}.substring(${host.text}.startsWith("*.") ? 2 : 0)`;
  return [
    absolutePath(spec.at('ingressconfig.path')),
    host.must(
      `${host.text} in ["", "*"] || ${isSubdomain(domain)}`,
      'must be "*" or a lower-case host name, such as "api.example.com"',
    ),
    absolutePath(route.at('path')),
    when(
      `${route.at('provider').text} == "gateway"`,
      parents.must(parents.isSet, 'must name at least one Gateway'),
      tls.must(tls.isUnset, "is for ingress only; put the certificate on the Gateway's listener"),
    ),
  ].flat();
}

export const timeTriggerRules = () => functionReferenceRules(spec.at('functionref'));

export function httpTriggerRules(): Rule[] {
  const [url, prefix, origins] = [spec.at('relativeurl'), spec.at('prefix'), spec.at('corsConfig.allowOrigins')];
  return [
    url.must(`${url.isSet} || ${prefix.isSet}`, 'is required; set it, or prefix, to a path such as "/hello"'),
    routePath(url),
    routePath(prefix),
    functionReferenceRules(spec.at('functionref')),
    ifSet(
      spec.at('corsConfig.allowCredentials'),
      origins.must(`!("*" in ${origins.or('[]')})`, 'cannot hold "*" when allowCredentials is true; list the origins'),
    ),
    exposureRules(),
  ].flat();
}

export function watchTriggerRules(): Rule[] {
  const [type, selector] = [spec.at('type'), spec.at('labelselector')];
  const labels = selector.or('{}');
  return [
    sameNamespace(spec.at('namespace')),
    oneOf(type, WATCHED_TYPES, `${type.text}.lowerAscii()`),
    selector.must(
      `${labels}.all(key, !format.qualifiedName().validate(key).hasValue() && ${matches(`${labels}[key]`, LABEL_VALUE)})`,
      'must hold label keys and values, such as app: shop',
    ),
    functionReferenceRules(spec.at('functionref')),
  ].flat();
}

function onlyFields({ value, path }: Field, allowed: readonly string[]): Rule[] {
  const holds = `${value}.all(key, key in ${literal(allowed)} || ${value}[key] in variables.unset)`;
  return [{ field: path, holds, message: `can set only ${allowed.join(', ')} on a connector; remove the rest` }];
}

export function messageQueueTriggerRules(): Rule[] {
  const [pod, broker] = [spec.at('podspec'), spec.at('messageQueueType')];
  const isKeda = `${spec.at('mqtkind').text} == "keda"`;
  return [
    functionReferenceRules(spec.at('functionref')),
    ifPresent(pod, onlyFields(pod, CONNECTOR_POD_FIELDS)),
    pod.at('containers').each((container) => onlyFields(container, ['name', 'resources'])),
    when(isKeda, oneOf(broker, KEDA_BROKERS)),
    unless(isKeda, oneOf(broker, BUILT_IN_BROKERS)),
    unless(
      `${isKeda} || !(${broker.text} in ${literal(NAME_CHECKED_BROKERS)})`,
      topicRules(spec.at('topic'), broker),
      ...[spec.at('respTopic'), spec.at('errorTopic')].map((topic) => ifSet(topic, topicRules(topic, broker))),
    ),
  ].flat();
}

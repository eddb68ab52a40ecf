/** Every command line of Fission's CLI, at v1.27.0 and on its main branch: the commands' names, and their flags'. */
const LIST = 'all-namespaces A output o';
const DELETE = 'name ignorenotfound';
const WAIT = 'name for timeout';
const SPEC = 'spec dry';
const META = 'labels annotation';
const LIMITS = 'mincpu maxcpu minmemory maxmemory';
const SCALE = 'minscale maxscale targetcpu';
const CODE = 'code sourcearchive source src deployarchive deploy srcchecksum deploychecksum insecure oci buildcmd';
const VARIABLES = 'env-var e env-from-secret env-from-configmap';
const RELEASE = 'alias version';

const ENVIRONMENT = `name image poolsize builder buildcmd graceperiod period imagepullsecret keeparchive externalnetwork
  runtime-env ${LIMITS} ${META}`;
const FUNCTION = `name env pkgname pkg entrypoint entry executortype secret configmap specializationtimeout st fntimeout ft
  idletimeout concurrency con requestsperpod rpp onceonly yolo retainpods ${CODE} ${LIMITS} ${SCALE} ${META} ${VARIABLES}
  streaming streamingprotocol streamingidletimeout streamingmaxduration expose-as-mcp tool-name tool-description
  tool-input-schema state state-keyspace state-max-keys state-max-value-bytes state-ttl state-sticky-source state-sticky-name
  async-retry-max-attempts async-max-age async-on-success async-on-failure async-on-success-topic async-on-failure-topic
  provisioned-concurrency provisioned-schedule versioning retain-versions spec`;
const CONTAINER = `name image port command args secret configmap fntimeout idletimeout ${LIMITS} ${SCALE} ${META} ${VARIABLES} spec`;
const ROUTE = `name function weight url prefix keepprefix method route-provider route-host route-path route-annotation route-tls
  gateway host createingress ingressrule ingressannotation ingresstls function-alias function-version invocation-mode`;
const TIMER = 'name function cron method subpath';
const QUEUE = `name function topic mqtkind resptopic errortopic maxretries contenttype c pollinginterval cooldownperiod
  minreplicacount maxreplicacount metadata secret`;
const STEPS = 'name increment-step step increment-interval internal failure-threshold threshold';
const ALIAS = 'name version package-digest weight secondary-version';
const SPEC_FILES = 'specdir specignore';

export const FISSION_GLOBAL_FLAGS = `namespace n kube-context verbosity v fnNamespace fns envNamespace envns pkgNamespace pkgns
  triggerNamespace triggerns canaryNamespace canaryns`;

/** A `/` separates the names of one command. */
export const FISSION_COMMANDS = {
  'environment/env': {
    create: `${ENVIRONMENT} version builder-env ${SPEC}`,
    update: ENVIRONMENT,
    get: 'name',
    list: LIST,
    delete: `${DELETE} force f`,
    'pods/pod/po': 'name executortype',
    impact: 'name o',
  },
  'package/pkg': {
    create: `env name ${CODE} ${SPEC}`,
    update: `name env ${CODE} force f`,
    getsrc: 'name output o',
    getdeploy: 'name output o',
    info: 'name o',
    rebuild: 'name',
    wait: WAIT,
    list: `${LIST} orphan status`,
    delete: `${DELETE} orphan force f`,
  },
  'function/fn': {
    create: `${FUNCTION} url prefix method dry`,
    update: `${FUNCTION} force f`,
    'run-container/runc': `${CONTAINER} graceperiod imagepullsecret dry`,
    'update-container/updatec': CONTAINER,
    get: 'name version',
    describe: 'name version',
    getmeta: 'name o',
    tools: 'o',
    list: LIST,
    delete: DELETE,
    wait: WAIT,
    test: `name method header H body b query q subpath timeout t dbtype async ${RELEASE}`,
    'log/logs': `name follow f detail d reverse r recordcount pod all-pods pod-namespace dbtype request-id trace-id level ${RELEASE}`,
    'pods/pod/po': `name ${RELEASE}`,
    'run-local/runl': '',
    publish: 'name description wait timeout o',
    versions: 'name o',
    rollback: 'name alias to detach wait timeout',
    'gc-versions': 'name keep',
    'dlq list': 'queue limit o',
    'dlq show': 'queue id',
    'dlq redrive': 'queue id all',
    'dlq purge': 'queue',
    'state get': 'name key',
    'state set': 'name key value ttl if-version',
    'state delete': 'name key if-version',
    'state list': 'name prefix',
  },
  'httptrigger/ht/route': {
    create: `${ROUTE} ${SPEC}`,
    update: ROUTE,
    get: 'name o',
    delete: `${DELETE} function`,
    list: `${LIST} function`,
    wait: WAIT,
  },
  'timetrigger/tt/timer': {
    create: `${TIMER} ${SPEC}`,
    update: TIMER,
    delete: DELETE,
    list: LIST,
    wait: WAIT,
    'showschedule/show': 'cron round',
  },
  'mqtrigger/mqt': { create: `${QUEUE} mqtype ${SPEC}`, update: QUEUE, delete: DELETE, list: LIST, wait: WAIT },
  'watch/w': { create: `function name type ${SPEC}`, delete: `${DELETE} function`, list: LIST, wait: WAIT },
  'canary/canary-config': {
    create: `${STEPS} httptrigger newfunction newfn oldfunction oldfn`,
    update: STEPS,
    get: 'name o',
    delete: DELETE,
    list: LIST,
    wait: WAIT,
  },
  'spec/specs': {
    init: 'name deployid id specdir',
    validate: `${SPEC_FILES} allowconflicts`,
    apply: `${SPEC_FILES} allowconflicts delete wait watch dry-run validation commitlabel force-namespace force`,
    list: `${SPEC_FILES} deployid A`,
    destroy: `${SPEC_FILES} force`,
  },
  'archive/ar': { upload: 'name', list: '', 'get-url': 'id', delete: 'id output', download: 'id output' },
  tenant: { enable: 'function-namespace builder-namespace', disable: 'force', status: '', list: 'o' },
  token: { create: 'username password authuri' },
  version: { '': 'client-only' },
  check: { '': 'pre' },
  support: { dump: 'output o nozip' },
  alias: {
    create: `${ALIAS} function wait timeout`,
    get: 'name',
    update: `${ALIAS} clear-weight wait timeout`,
    delete: 'name',
    list: 'function',
    wait: WAIT,
  },
  topic: { publish: 'topic data content-type mqtype', peek: 'topic limit' },
  'workflow/wf': {
    create: 'file f name spec dry',
    update: 'file f name',
    delete: 'name ignorenotfound',
    list: 'all-namespaces A output o',
    validate: 'file f name offline',
    graph: 'name file f open',
    run: 'name input',
    'runs list': 'workflow all-namespaces A output o',
    'runs describe/runs cancel': 'name',
    'runs history': 'name io',
    'runs graph': 'name open',
  },
};

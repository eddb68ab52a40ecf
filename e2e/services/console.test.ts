import { describe } from '@jest/globals';
import { useConsole } from './console/browser.ts';
import { functionCases } from './console/function.ts';
import { listCases } from './console/list.ts';
import { billingCases } from './console/pages-billing.ts';
import { historyCases } from './console/pages-history.ts';
import { releaseCases } from './console/pages-releases.ts';
import { workflowCases } from './console/pages-workflows.ts';
import { shellCases } from './console/shell.ts';
import { signInCases } from './console/sign-in.ts';

const rig = useConsole();

describe('signing in', () => signInCases(rig));
describe('the shell', () => shellCases(rig));
describe('the function list', () => listCases(rig));
describe('a function’s page', () => functionCases(rig));
describe('history and dead letters', () => historyCases(rig));
describe('releases', () => releaseCases(rig));
describe('workflows', () => workflowCases(rig));
describe('billing and tenants', () => billingCases(rig));

import vm from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/**
 * Jest's environment, on an ordinary global object. Jest's own sends every mention of `Object`, `Math` or `Map` through
 * an interceptor and a Proxy, which V8 cannot optimise. Each file still gets a new context.
 */
export default class PlainGlobalEnvironment extends TestEnvironment {
  constructor(config, context) {
    // Jest has no option for this, and its constructor makes the context and fills it in one go.
    const { createContext } = vm;
    vm.createContext = () => createContext(vm.constants.DONT_CONTEXTIFY);
    try {
      super(config, context);
    } finally {
      vm.createContext = createContext;
    }
  }
}

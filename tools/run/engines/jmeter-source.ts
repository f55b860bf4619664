import { DomUtils, parseDocument } from 'htmlparser2';
import jsTokens from 'js-tokens';

type Element = ReturnType<typeof DomUtils.findAll>[number];

const NOTES = ['TestPlan.comments', 'Argument.desc'];
/** Properties that hold Groovy or BeanShell, whose comments are written as JavaScript's. */
const SCRIPTS = ['script', 'BeanShellSampler.query', 'BeanShellAssertion.query'];

function withoutComments(script: string): string {
  // In a Groovy string of several lines, the tokenizer would take the slashes of a URL for a comment.
  const isComment = (type: string, before = ''): boolean => type.endsWith('Comment') && before !== ':';
  return [...jsTokens(script)]
    .map(({ type, value }, index, tokens) => (isComment(type, tokens[index - 1]?.value) ? ' ' : value))
    .join('');
}

function parsePlan(plan: string) {
  const { children } = parseDocument(plan, { xmlMode: true });
  // A Module Controller runs what it names although that is disabled, as a Test Fragment usually is.
  const called = DomUtils.findAll(({ attribs }) => attribs.name === 'ModuleController.node_path', children)
    .flatMap((path) => path.children.filter(DomUtils.isTag))
    .map(DomUtils.textContent);
  function isOff(element: Element): boolean {
    // What lies under an element is in the hashTree that follows it.
    const owner = element.name === 'hashTree' ? DomUtils.prevElementSibling(element) : element;
    return owner?.attribs.enabled === 'false' && !called.includes(owner.attribs.testname ?? '');
  }
  return { roots: children.filter(DomUtils.isTag), isOff };
}

/** A class that a plan names, by its name or an alias. */
interface Part {
  type: string;
  /** Of the element that names it. */
  name: string;
  isActive: boolean;
  /** The plan that it includes. */
  include?: string | undefined;
  /** What it adds to the class path. */
  libraries?: string[] | undefined;
}

export function listParts(plan: string): Part[] {
  const { roots, isOff } = parsePlan(plan);
  function partsIn(element: Element, owner: string, isUnderActive: boolean): Part[] {
    const { name: key, testname, elementType, class: valueClass } = element.attribs;
    const isElement = (element.parent as Element | null)?.name === 'hashTree' && element.name !== 'hashTree';
    const [name, isActive] = [(isElement && testname) || owner, isUnderActive && !isOff(element)];
    const inner = element.children.filter(DomUtils.isTag);
    const property = (wanted: string) => {
      const found = inner.find(({ attribs }) => attribs.name === wanted);
      return found && DomUtils.textContent(found).trim();
    };
    // A Java sampler's or a backend listener's class is looked for only when it runs.
    const client = isActive && key === 'classname' ? DomUtils.textContent(element).trim() : undefined;
    const type = isElement ? element.name : (elementType ?? valueClass ?? client);
    const more = {
      include: property('IncludeController.includepath'),
      libraries: property('TestPlan.user_define_classpath')?.split(',').filter(Boolean),
    };
    const own = type ? [{ type, name, isActive, ...more }] : [];
    return [...own, ...inner.flatMap((each) => partsIn(each, name, isActive))];
  }
  return roots.flatMap((root) => partsIn(root, '', true));
}

/** The texts of a plan that can take effect, a line each: no comment, and nothing in or under a disabled element. */
export function activeTextOf(plan: string): string {
  const { roots, isOff } = parsePlan(plan);
  function textsOf(element: Element): string[] {
    const { name = '', testname = '' } = element.attribs;
    if (isOff(element) || NOTES.includes(name)) return [];
    const inner = element.children.filter(DomUtils.isTag);
    if (inner.length > 0) return [testname, ...inner.flatMap(textsOf)];
    const text = DomUtils.textContent(element);
    return [testname, SCRIPTS.includes(name) ? withoutComments(text) : text];
  }
  return roots.flatMap(textsOf).filter(Boolean).join('\n');
}

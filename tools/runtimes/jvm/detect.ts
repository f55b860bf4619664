import { readdirSync } from 'node:fs';
import type { Service } from '../runtime.js';
import { onPath, whatStarts } from '../scripts.js';

const JAVA =
  /(?<![\w.-])(javaw?|mvn[wd]?|gradlew?|sbt|lein|jbang|kotlin|scala|groovy|clojure|catalina)(\.(exe|cmd|bat|sh))?(?![\w./\\-])|\.[jw]ar\b|\$\{?JAVA|%JAVA/;
const JAVA_PROJECT_FILE = /^(pom\.xml|build\.(gradle(\.kts)?|sbt))$|\.(jar|java)$/;

/**
 * Building the probe can mean installing a JDK, so it takes a sign of Java: in the command or in a shell script that it
 * calls. Where the machine has a compiler, Java's files in the service's folder are sign enough.
 */
export function mayStartJava(service: Service): boolean {
  const { texts } = whatStarts(service);
  if (texts.some((text) => JAVA.test(text))) return true;
  return onPath('javac', service) !== '' && readdirSync(service.folder).some((name) => JAVA_PROJECT_FILE.test(name));
}

// Builds the services that use real drivers. Their jars are fetched once, into loadlab's cache.
import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { compile } from '../../../dist/runtimes/jvm/build.js';
import { cacheFolder, fillOnce } from '../../../dist/setup/cache.js';
import { fetchJars, runMaven } from '../../../dist/setup/maven-jars.js';
import { java25Folder } from '../versions.js';
import { javaCommand } from './service.js';

const SHOP = ['org.slf4j:slf4j-nop:1.7.36', 'com.zaxxer:HikariCP:4.0.3', 'org.postgresql:postgresql:42.7.8'];
/** All run on Java 8. */
const ARTIFACTS = {
  shop: SHOP,
  drivers: [
    ...SHOP,
    'com.h2database:h2:2.2.224',
    'com.mchange:c3p0:0.10.1',
    'com.mysql:mysql-connector-j:9.4.0',
    'com.squareup.okhttp3:okhttp:4.12.0',
    'io.lettuce:lettuce-core:6.6.0.RELEASE',
    'io.undertow:undertow-servlet:2.2.37.Final',
    'javax.servlet:javax.servlet-api:4.0.1',
    'org.apache.commons:commons-dbcp2:2.13.0',
    'org.apache.httpcomponents:httpclient:4.5.14',
    'org.apache.httpcomponents.client5:httpclient5:5.5.1',
    'org.apache.tomcat:tomcat-jdbc:9.0.108',
    'org.eclipse.jetty:jetty-servlet:9.4.57.v20241219',
    'org.mariadb.jdbc:mariadb-java-client:3.5.6',
    'org.mongodb:mongodb-driver-sync:5.5.1',
    'org.xerial:sqlite-jdbc:3.50.3.0',
    'redis.clients:jedis:5.2.0',
  ],
};

async function cached(name, inputs, fill) {
  const hash = createHash('sha256').update(inputs.join()).digest('hex').slice(0, 16);
  const folder = join(cacheFolder(), 'builds', `jvm-${name}-${hash}`);
  await fillOnce(folder, `the JVM's ${name}`, () => fill(folder));
  return folder;
}

export async function provideJars(name) {
  const folder = await cached(name, ARTIFACTS[name], (work) => fetchJars(name, work, ARTIFACTS[name]));
  return readdirSync(join(folder, 'jars')).map((jar) => join(folder, 'jars', jar));
}

async function prepare(name, mainClass) {
  const classes = mkdtempSync(join(tmpdir(), 'loadlab jvm '));
  process.on('exit', () => rmSync(classes, { recursive: true, force: true }));
  const [folder, jars] = [join(import.meta.dirname, name), await provideJars(name)];
  await compile(folder, classes, [], jars);
  const classPath = [classes, join(jars[0], '..', '*')].join(delimiter);
  return { command: await javaCommand(), args: ['-cp', classPath, mainClass], folder };
}

/** The shop of ../calls/shop.js. Its `source` is relative to its `folder`. */
export async function prepareShop() {
  return { ...(await prepare('shop', 'com.example.shop.Shop')), source: 'com/example/shop/Shop.java' };
}

export const prepareDrivers = () => prepare('drivers', 'com.example.drivers.Main');

/** A Spring Boot jar, on Java 25. */
export async function prepareSpring() {
  const [folder, source] = [
    join(import.meta.dirname, 'spring'),
    'src/main/java/org/springframework/samples/shop/Shop.java',
  ];
  const inputs = ['pom.xml', source].map((file) => readFileSync(join(folder, file)));
  const build = await cached('spring', inputs, (work) => {
    cpSync(folder, work, { recursive: true });
    return runMaven('Building the Spring service', work, ['compiler:compile', 'jar:jar', 'spring-boot:repackage']);
  });
  return {
    command: join(await java25Folder(), 'java'),
    args: ['-jar', join(build, 'target', 'shop.jar')],
    folder,
    source,
  };
}

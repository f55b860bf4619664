// Each call gives 7. A string has no members, so SCARD fails.
async function openIoredis() {
  const { Redis } = await import('ioredis');
  const redis = new Redis(process.env.REDIS_URL);
  await redis.set('key', 7);
  return redis;
}

async function openNodeRedis() {
  const { createClient } = await import('redis');
  const redis = await createClient({ url: process.env.REDIS_URL }).connect();
  await redis.set('key', '7');
  return redis;
}

export const redisClients = {
  async ioredis() {
    const redis = await openIoredis();
    return (fails) => (fails ? redis.scard('key') : redis.get('key')); // CALL:ioredis
  },
  async 'ioredis-pipeline'() {
    const redis = await openIoredis();
    return async () => (await redis.multi().get('key').get('key').exec())[0][1]; // CALL:ioredis-pipeline
  },
  async redis() {
    const redis = await openNodeRedis();
    return (fails) => (fails ? redis.sCard('key') : redis.get('key')); // CALL:redis
  },
  async 'redis-pipeline'() {
    const redis = await openNodeRedis();
    return async () => (await redis.multi().get('key').get('key').exec())[0]; // CALL:redis-pipeline
  },
};

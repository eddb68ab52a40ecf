import { parseSettings } from '@isomer/service';
import { expect, test } from '@jest/globals';
import { bucketLocation } from '../src/backends/bucket-location.ts';
import { storageSettings } from '../src/settings.ts';

const required = {
  STORAGE_S3_BUCKET_NAME: 'code',
  STORAGE_S3_ACCESS_KEY_ID: 'id',
  STORAGE_S3_SECRET_ACCESS_KEY: 'key\n',
};
const locate = (variables) => bucketLocation(parseSettings(storageSettings, { ...required, ...variables }));

test.each([
  ['minio.example:9000', 'http://minio.example:9000'],
  ['https://minio.example/', 'https://minio.example'],
  ['s3.amazonaws.com', undefined],
  ['https://s3.eu-west-1.amazonaws.com', undefined],
])('the endpoint %s is %s', (text, endpoint) => {
  expect(locate({ STORAGE_S3_ENDPOINT: text }).endpoint).toBe(endpoint);
});

test('settings are taken as people write them, and what is missing is named', () => {
  expect(locate({ STORAGE_S3_SUB_DIR: '/a//b/' })).toMatchObject({
    prefix: 'a/b/',
    credentials: { secretAccessKey: 'key' },
  });
  expect(parseSettings(storageSettings, { STORAGE_TYPE: 'S3' }).STORAGE_TYPE).toBe('s3');
  expect(() => locate({ STORAGE_S3_ACCESS_KEY_ID: '' })).toThrow('needs STORAGE_S3_ACCESS_KEY_ID.');
  expect(() => locate({ STORAGE_S3_ENDPOINT: 's3://code' })).toThrow('STORAGE_S3_ENDPOINT');
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { phone, visit } from './visit.js';

test('a key and a touch lower the tick rate, until slerp alone loses the wheel', async (t) => {
  const tab = await visit(t, 'wheel_lab.html?json', phone);
  await tab.press('ArrowLeft');
  await tab.touch(['ArrowLeft'], 5);
  const { tps, wheel_error_deg: errors } = await tab.quit();
  assert.equal(tps, 3);
  assert.ok(errors.slerp > 90 && errors.spin < 2, JSON.stringify(errors));
});

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { assertUsable, launchBrowser, signedIn } from "../support/browser.mjs";
import { startServer } from "../support/server.mjs";

const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

test("an admin uploads, downloads, shares and deletes a file", async () => {
  const page = await signedIn(browser, server, "/dashboard/files");
  const press = async (name, outcome) => {
    await page.getByRole("button", { name }).click();
    await page.getByText(outcome).waitFor();
    await assertUsable(page);
  };
  const [name, buffer] = ["Zoë's épée plan.txt", Buffer.from("Footwork first.")];
  const listed = async () => (await server.action("files_list", { query: name })).total;

  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer });
  await press("Upload", "Uploaded.");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download").click()]);
  assert.deepEqual([download.suggestedFilename(), await readFile(await download.path())], [name, buffer]);
  assert.equal(await listed(), 0);

  await press("Share with apps", "Stop sharing");
  assert.equal(await listed(), 1);
  await press("Delete", "deleted for good");
  await press("Confirm", "Deleted.");
  assert.equal(await listed(), 0);
});

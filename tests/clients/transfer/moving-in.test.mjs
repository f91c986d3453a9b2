// A new club, from its invitation to leaving with its data. The tests follow on from each other.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { assertUsable, launchBrowser } from "../support/browser.mjs";
import { BINARY, REPOSITORY, startServer } from "../support/server.mjs";

let server;
let browser;
let page;
let key;

before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  page = await browser.newPage();
  page.setDefaultTimeout(120_000);
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
const open = (path) => page.goto(`${server.url}/dashboard/${path}`);
const member = (name) => server.action("member_get", { member: name }, key);

async function saveFile(name, content) {
  const { confirm_token } = await server.action("file_save", { name, content }, key);
  await server.action("file_save", { name, content, confirm_token }, key);
}

async function arriveAt(heading) {
  await page.getByRole("heading", { level: 1, name: heading }).waitFor();
  await page.waitForLoadState();
  await assertUsable(page);
}

async function upload(buffer) {
  await open("import");
  await arriveAt("Import members");
  await page.getByLabel("File").setInputFiles({ name: "roster.csv", mimeType: "text/csv", buffer });
  await press("Upload");
}

test("a new club's admin accepts the invitation, imports a roster and makes a key", async () => {
  const club = ["blades", "--name", "Harbour Blades", "--zone", "America/New_York", "--currency", "USD"];
  const admin = ["--admin-email", "noor@example.org", "--admin-name", "Noor Haddad"];
  const made = await promisify(execFile)(BINARY, [
    "club",
    "create",
    ...club,
    ...admin,
    "--data",
    server.data,
    "--json",
  ]);
  await page.goto(JSON.parse(made.stdout).invitation_url);
  await assertUsable(page);
  await page.getByLabel("Choose a password").fill("seven swords at dawn");
  await page.getByRole("button", { name: /^Accept/ }).click();
  await page.waitForURL(/\/dashboard/);
  await assertUsable(page);

  const roster = await readFile(join(REPOSITORY, "tests/integration/transfer/samples/spreadsheet.csv"), "utf8");
  await upload(Buffer.from(`${roster.replace("Groups", "Squads")}00421,Ada,Pike,not mail,,,,,,,\n`));
  await arriveAt("Check the import");
  await page.getByLabel(/^Squads/).selectOption({ label: "Groups" });
  await press("Confirm");
  await arriveAt("Imported");
  assert.match(await page.locator(".stats").textContent(), /Created 4.*Rejected 1/);

  await open("settings/connections");
  await page.getByLabel(/^Name/).fill("Claude at the desk");
  await page.locator("input[name=access][value=write]").check();
  await press("Create key");
  await arriveAt("Your new key");
  key = await page.locator("pre.code").first().textContent();
  assert.deepEqual((await member("Théo Dufresne")).groups, ["Youth"]);
});

test("a group is changed over MCP, seen in the activity log and undone", async (t) => {
  const client = new Client({ name: "club-office-tests", version: "1.0.0" });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", server.url), { requestInit }));
  t.after(() => client.close());
  const add = async (args) => (await client.callTool({ name: "group_add_members", arguments: args })).structuredContent;
  const args = { group: "Épée", match: { query: "theo" } };
  await add({ ...args, confirm_token: (await add(args)).confirm_token });
  assert.deepEqual((await member("Théo Dufresne")).groups.sort(), ["Youth", "Épée"]);

  await open("activity");
  await arriveAt("Activity");
  const entry = page.getByRole("row").filter({ hasText: "Claude at the desk" }).filter({ hasText: "Épée" });
  assert.match(await entry.textContent(), /for Noor Haddad/);
  await entry.getByRole("button", { name: "Undo" }).click();
  await arriveAt("Undo a change");
  await press("Confirm");
  await page.getByText("The change is undone.").waitFor();
  assert.deepEqual((await member("Théo Dufresne")).groups, ["Youth"]);
});

test("a duplicate is merged, and a person erased", async () => {
  await open(`members/${(await member("Théo Dufresne")).id}/merge?query=renee`);
  await arriveAt("Merge a duplicate");
  await press("This is the duplicate");
  await arriveAt("Merge two members");
  await press("Confirm");
  await page.getByText("Merged.").waitFor();

  const texts = { lifts: "Björn Åkesson drives on Friday.", cups: "The Björn Åkesson Cup is in May." };
  for (const [name, content] of Object.entries(texts)) await saveFile(name, content);
  await open(`members/${(await member("Björn Åkesson")).id}/erase`);
  await arriveAt("Erase Björn");
  await page.getByLabel("Cup is in May").uncheck();
  await press("Preview the erasure");
  await arriveAt("Erase a person");
  await press("Confirm");
  await page.getByText("Erased.").waitFor();
  const stored = async (file) => JSON.stringify(await server.action("file_get", { file }, key));
  assert.match(await stored("lifts"), /\(erased\) drives on Friday/);
  assert.match(await stored("cups"), /The Björn Åkesson Cup/);
  for (const gone of ["Renée Dufresne", "Björn Åkesson"]) assert.equal((await member(gone)).code, "not_found");
});

test("an import asks what it cannot know, and each row is settled on the page", async () => {
  const rows = [
    "Vorname;Nachname;Syntynyt;Status;Erziehungsberechtigte;E-Mail der Eltern",
    "Ivo;Rask;25.03.2014;Passivmitglied;Pat Rask;pat@example.org",
    "Una;Dell;2016;Aktiv;Pat Rask;",
    "Eli;Dell;30.01.2018;Aktiv;wie oben;",
    "Niamh;O'Dowd;13.02.1979;Aktiv;;",
    "Test;Eintrag;;;;",
  ];
  await upload(Buffer.from(rows.join("\n")));
  await arriveAt("Check the import");
  await page.getByText("Answer 4 questions").waitFor();
  assert.equal(await page.getByRole("button", { name: "Confirm" }).count(), 0);
  const choose = (question, label) => page.getByLabel(question).selectOption({ label });
  await choose(/The column "Syntynyt"/, "Birthday");
  await choose(/Which status is "Passivmitglied"/, "Paused");
  await choose(/The parent of Una Dell/, "Someone else: add them");
  await choose(/"wie oben" stands under/, "The same as in the row above");
  await page.getByLabel("Leave out row 6").check();
  await press("Update the preview");

  await choose(/Niamh O'Dowd is on the roster with other details/, "The same person");
  await press("Update the preview");
  await page.getByText('Birthday: "1979-01-02" → "1979-02-13"').waitFor();
  await arriveAt("Check the import");
  assert.match(await page.getByRole("row").filter({ hasText: "2016, minor" }).textContent(), /Eli Dell \(sibling\)/);
  await press("Confirm");
  await arriveAt("Imported");
  assert.match(await page.locator(".stats").textContent(), /Created 3.*Updated 1.*Rejected 1/);
  assert.equal((await member("Ivo Rask")).membership.status, "paused");
});

test("a file of nearly 20 MB is uploaded in parts, and a larger one is refused", async () => {
  const rows = Array.from({ length: 1100 }, (_, row) => `Fencer ${row},${"x".repeat(19_000)}\n`);
  const file = Buffer.from(`Name,Photo\n${rows.join("")}`);
  await upload(Buffer.concat([file, Buffer.alloc(100_000)]));
  await page.getByText("larger than 20 MB").waitFor();

  await upload(file);
  await page.getByRole("heading", { name: "1100 created" }).waitFor();
  await press("Confirm");
  await page.getByRole("progressbar").waitFor();
  await arriveAt("Imported");
  assert.equal((await member("Fencer 1099")).name, "Fencer 1099");
});

test("an archive larger than a function's reply is downloaded whole", async () => {
  for (let number = 0; number < 25; number++) {
    const args = { name: `notes-${number}.txt`, content: `${number}`.padEnd(200_000, "n") };
    const { confirm_token } = await server.action("file_save", args, key);
    assert.equal((await server.action("file_save", { ...args, confirm_token }, key)).changed, true);
  }
  await open("export");
  await press("Export everything");
  const link = page.getByRole("link", { name: "everything.zip" });
  await link.waitFor();
  await arriveAt("Export");
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  const archive = await readFile(await download.path());
  assert.equal(download.suggestedFilename(), "blades-everything.zip");
  // The record that ends a ZIP file says where its directory starts and how long that is.
  const end = archive.length - 22;
  assert.ok(archive.length > 5_000_000);
  assert.equal(archive.readUInt32LE(end + 16) + archive.readUInt32LE(end + 12), end);
});

/** Opens the address in a new tab, and signs in on the way. */
export async function signIn(browser, url, { email, password }) {
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.waitForURL(({ pathname }) => pathname !== "/sign-in");
  return page;
}

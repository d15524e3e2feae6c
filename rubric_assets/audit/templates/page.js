{
  const data = JSON.parse(document.getElementById("data").textContent);
  const href = (id) => `#${encodeURIComponent(id)}`;
  const { show } = renderStatement(document.getElementById("statement"), data, { href });
  const follow = () => {
    const named = [...data.findings, ...data.unscored].find(({ id }) => href(id) === location.hash);
    if (named) show(named.id);
  };
  addEventListener("hashchange", follow);
  follow();
}

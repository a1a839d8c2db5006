// A document that holds the results table.

const render = () => showScores(currentView().options);

offerScores((name, value) => {
  history.pushState(null, "", addressOf("scores", currentView().options, [[name, value]]));
  render();
});
addEventListener("popstate", render);
render();
if (currentView().anchor === "scores") byId("scores").scrollIntoView();

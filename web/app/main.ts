document.body.textContent = "Terra";

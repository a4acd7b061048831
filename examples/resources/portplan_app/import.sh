terraform import portplan_app.web nodes/web

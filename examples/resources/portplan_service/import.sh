terraform import portplan_service.web edge/web

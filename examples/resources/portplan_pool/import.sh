terraform import portplan_pool.edge edge

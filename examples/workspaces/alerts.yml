groups:
  - name: portplan
    rules:
      - alert: PortPoolClosed
        expr: portplan_pool_closed == 1
      - alert: PortRoleNearlyFull
        expr: portplan_role_claimed_ports / portplan_role_capacity_ports > 0.8
      - alert: PortQuotaNearlyUsed
        expr: portplan_team_claimed_ports / portplan_team_max_ports > 0.8
      - alert: PortLedgerUnreadable
        expr: absent(portplan_pool_closed)
        for: 15m

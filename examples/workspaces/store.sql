CREATE ROLE portplan_writer LOGIN;
CREATE ROLE portplan_reader LOGIN;
CREATE SCHEMA portplan AUTHORIZATION portplan_writer;
GRANT USAGE ON SCHEMA portplan TO portplan_reader;
ALTER DEFAULT PRIVILEGES FOR ROLE portplan_writer GRANT SELECT ON TABLES TO portplan_reader;

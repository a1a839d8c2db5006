from rcp_checker.cli.main import rcp_check

if __name__ == "__main__":
    rcp_check()

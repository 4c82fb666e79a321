@echo off
rem Opens GNN Explorer on Windows, or runs one of its commands. The first run installs it into .venv.
setlocal
set "here=%~dp0"
set "python=%here%.venv\Scripts\python.exe"
set "check=import sys; sys.exit(sys.version_info.minor not in range(11, 15))"

if exist "%python%" goto install
for %%v in (3.13 3.12 3.11 3.14) do if not exist "%python%" py -%%v -m venv "%here%.venv" >nul 2>&1
if exist "%python%" goto install
python -c "%check%" >nul 2>&1
if errorlevel 1 goto no_python
python -m venv "%here%.venv"
if errorlevel 1 goto failed

:install
"%python%" -c "import filecmp, sys; sys.exit(not filecmp.cmp(*sys.argv[1:], shallow=False))" "%here%constraints.txt" "%here%.venv\installed" >nul 2>&1
if not errorlevel 1 goto run
echo Installing into .venv; the first time takes a few minutes. 1>&2
"%python%" -m pip install -q -c "%here%constraints.txt" -e "%here%." 1>&2
if errorlevel 1 goto failed
copy /y "%here%constraints.txt" "%here%.venv\installed" >nul

:run
"%python%" "%here%main.py" %*
exit /b %errorlevel%

:no_python
echo GNN Explorer needs Python 3.11, 3.12, 3.13 or 3.14. Install one from python.org, and run this again. 1>&2
exit /b 1

:failed
echo The installation failed; the lines above say why. 1>&2
exit /b 1

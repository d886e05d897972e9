#!/bin/sh
echo restart >> ran.log
